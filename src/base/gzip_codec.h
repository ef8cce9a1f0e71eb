// Gzip on whole buffers, with libdeflate and nothing else, so that libingle-delta can have it. Others want gzip.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

struct libdeflate_compressor;
struct libdeflate_decompressor;

namespace ingle {

inline constexpr std::string_view kGzipMagic = "\x1f\x8b";

// The expanded size that the trailer claims, or 0 if that is over `max_bytes` or hard to believe.
uint64_t likely_expanded_size(std::string_view gzip, uint64_t max_bytes);

// Keeps its buffers between calls, and makes each codec on first use. Throws std::bad_alloc.
class GzipCodec {
 public:
  struct Expansion {
    enum { kDone, kNeedsRoom, kDamaged } end;
    std::string_view bytes;  // If done. Valid until the next expand().
    size_t member = 0;       // Otherwise, the position of the member that failed.
  };

  // Expands every member into a buffer of at least `room` bytes, of which it uses at most `max_bytes`.
  Expansion expand(std::string_view input, uint64_t room, uint64_t max_bytes);

  // Makes room for an input of `largest` bytes too, so that inputs can vary in size without a new allocation.
  // The result is valid until the next compress().
  std::string_view compress(std::string_view input, size_t largest);

  size_t room_to_expand() const { return expanded_.size(); }
  size_t buffer_bytes() const { return expanded_.size() + compressed_.size(); }

 private:
  // Memory that is not initialised, so that room which is never used costs nothing.
  class Room {
   public:
    void reserve(size_t size);  // Does not keep the content.
    char* data() { return bytes_.get(); }
    size_t size() const { return size_; }

   private:
    std::unique_ptr<char[]> bytes_;
    size_t size_ = 0;
  };

  struct Free {
    void operator()(libdeflate_compressor* compressor) const;
    void operator()(libdeflate_decompressor* decompressor) const;
  };

  libdeflate_compressor* compressor_for(size_t size);

  std::unique_ptr<libdeflate_decompressor, Free> decompressor_;
  std::unique_ptr<libdeflate_compressor, Free> short_compressor_;
  std::unique_ptr<libdeflate_compressor, Free> long_compressor_;
  Room expanded_;
  Room compressed_;
};

}  // namespace ingle
