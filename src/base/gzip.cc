// libdeflate does the work, because it is the fastest on whole buffers. It cannot say how much room it needs or where
// it failed, so when it does fail, ISA-L streams through the input to find out.
#include "base/gzip.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <new>

namespace ingle {
namespace {

// The size in a trailer is believed up to this many times the input. Profiles expand about 3 to 10 times.
constexpr uint64_t kPlausibleExpansion = 32;

// Level 1 is much the fastest, but on long inputs it comes out a tenth larger than other libraries' default.
constexpr size_t kLongInputBytes = 256 << 10;
constexpr int kShortInputLevel = 1;
constexpr int kLongInputLevel = 2;

Failure too_large(uint64_t max_bytes) {
  return fail(Fault::kTooLarge,
              fmt::format("the profile is over the limit of {} bytes (max_profile_bytes)", max_bytes));
}

Failure broken(size_t position, std::string_view cause) {
  return fail(Fault::kBadInput, fmt::format("at byte {}: {}", position, cause));
}

// Memory that is not initialised, so that room which is never used costs nothing.
class Room {
 public:
  // Does not keep the content.
  void reserve(size_t size) {
    if (bytes_ && size <= size_) return;
    const size_t generous = size + size / 4;  // The next profile is usually a little larger.
    bytes_ = std::make_unique_for_overwrite<char[]>(generous);
    size_ = generous;
  }

  char* data() { return bytes_.get(); }
  size_t size() const { return size_; }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
};

// Expands an input without keeping the result, so that a bomb is refused before it takes any memory.
class Survey {
 public:
  Survey(std::string_view input, uint64_t max_bytes) : input_(input), max_bytes_(max_bytes) {}

  Result<uint64_t> expanded_size() {
    while (read_ < input_.size()) {
      if (!is_gzip(input_.substr(read_))) return broken(read_, "the gzip data is followed by something else");
      INGLE_TRY(read_member());
    }
    return written_;
  }

 private:
  Status read_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
    while (state_.block_state != ISAL_BLOCK_FINISH) {
      const int code = inflate_some();
      if (code != ISAL_DECOMP_OK) return broken(position(), fmt::format("the gzip data is damaged: {}", cause(code)));
      if (written_ > max_bytes_) return too_large(max_bytes_);
      const bool starved = read_ == input_.size() && state_.avail_out != 0;
      if (starved && state_.block_state != ISAL_BLOCK_FINISH) return broken(read_, "the gzip data is cut off");
    }
    return {};
  }

  int inflate_some() {
    const auto offered = static_cast<uint32_t>(std::min<size_t>(input_.size() - read_, UINT32_MAX));
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input_.data() + read_));
    state_.avail_in = offered;
    state_.next_out = discarded_;
    state_.avail_out = sizeof discarded_;
    const int code = isal_inflate(&state_);
    read_ += offered - state_.avail_in;
    written_ += sizeof discarded_ - state_.avail_out;
    return code;
  }

  // Less the bytes that the decoder has taken but not yet used.
  size_t position() const { return read_ - std::min<size_t>(read_, std::max(state_.read_in_length, 0) / 8); }

  static std::string_view cause(int code) {
    if (code == ISAL_INCORRECT_CHECKSUM) return "its checksum or length does not match";
    if (code == ISAL_INVALID_WRAPPER || code == ISAL_UNSUPPORTED_METHOD) return "its header is not valid";
    return "a compressed block is not valid";
  }

  std::string_view input_;
  uint64_t max_bytes_;
  size_t read_ = 0;
  uint64_t written_ = 0;
  inflate_state state_ = {};
  uint8_t discarded_[256 << 10] = {};
};

// The expanded size of the last member, if the input is whole.
uint64_t size_in_trailer(std::string_view input) {
  uint64_t size = 0;
  for (size_t i = 1; i <= std::min<size_t>(4, input.size()); ++i) {
    size = size << 8 | static_cast<uint8_t>(input[input.size() - i]);
  }
  return size;
}

using Decompressor = std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>;
using Compressor = std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>;

}  // namespace

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// The codecs are made on first use, since most users go in only one direction.
struct Gzip::State {
  Decompressor decompressor{nullptr, libdeflate_free_decompressor};
  Compressor short_compressor{nullptr, libdeflate_free_compressor};
  Compressor long_compressor{nullptr, libdeflate_free_compressor};
  Room expanded;
  Room compressed;

  // Fails with the position of the first member that is damaged or does not fit.
  tl::expected<std::string_view, size_t> try_to_expand(std::string_view input, uint64_t max_bytes) {
    if (!decompressor) decompressor.reset(libdeflate_alloc_decompressor());
    if (!decompressor) throw std::bad_alloc();
    const size_t room = std::min<uint64_t>(expanded.size(), max_bytes);
    size_t written = 0;
    for (size_t read = 0; read < input.size();) {
      size_t member_in = 0;
      size_t member_out = 0;
      if (libdeflate_gzip_decompress_ex(decompressor.get(), &input[read], input.size() - read,
                                        expanded.data() + written, room - written, &member_in,
                                        &member_out) != LIBDEFLATE_SUCCESS) {
        return tl::unexpected(read);
      }
      read += member_in;
      written += member_out;
    }
    return std::string_view(expanded.data(), written);
  }

  libdeflate_compressor* compressor_for(size_t size) {
    if (!short_compressor) short_compressor.reset(libdeflate_alloc_compressor(kShortInputLevel));
    if (!long_compressor) long_compressor.reset(libdeflate_alloc_compressor(kLongInputLevel));
    if (!short_compressor || !long_compressor) throw std::bad_alloc();
    return (size < kLongInputBytes ? short_compressor : long_compressor).get();
  }
};

Gzip::Gzip() : state_(std::make_unique<State>()) {}
Gzip::~Gzip() = default;

Result<std::string_view> Gzip::expand(std::string_view input, uint64_t max_bytes) {
  if (!is_gzip(input)) return input.size() <= max_bytes ? Result<std::string_view>(input) : too_large(max_bytes);
  const uint64_t claimed = size_in_trailer(input);
  const bool plausible = claimed <= std::min(max_bytes, kPlausibleExpansion * input.size());
  state_->expanded.reserve(plausible ? claimed : 0);
  if (const auto result = state_->try_to_expand(input, max_bytes)) return *result;

  INGLE_ASSIGN(const uint64_t size, std::make_unique<Survey>(input, max_bytes)->expanded_size());
  state_->expanded.reserve(size);
  const auto result = state_->try_to_expand(input, max_bytes);
  if (!result) return broken(result.error(), "the gzip member that starts here is damaged");
  return *result;
}

std::string_view Gzip::compress(std::string_view input) {
  libdeflate_compressor* compressor = state_->compressor_for(input.size());
  Room& out = state_->compressed;
  // A delta may be of any size up to that of the expanded profile, and should not have to allocate when it varies.
  out.reserve(libdeflate_gzip_compress_bound(compressor, std::max(input.size(), state_->expanded.size())));
  return {out.data(), libdeflate_gzip_compress(compressor, input.data(), input.size(), out.data(), out.size())};
}

}  // namespace ingle
