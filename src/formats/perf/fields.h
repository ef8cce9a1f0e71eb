#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/cursor.h"

namespace ingle::perf {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kWordBytes = 8;

// Reads the little-endian fields of a record. As with a Cursor, check failed() once at the end.
class Fields : public Cursor {
 public:
  using Cursor::Cursor;

  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  uint64_t u64() { return number<uint64_t>(); }

  // Zero if the field is absent.
  uint64_t u64_if(uint64_t present) { return present != 0 ? u64() : 0; }

  // `count` items of `words_each` 64-bit words.
  std::string_view words(uint64_t count, uint64_t words_each = 1) {
    return bytes(count <= remaining() ? count * words_each * kWordBytes : UINT64_MAX);
  }

  // The text up to the first zero byte of a field of `size` bytes.
  std::string_view text(uint64_t size) {
    const std::string_view field = bytes(size);
    return field.substr(0, field.find('\0'));
  }
  std::string_view last_text() { return text(remaining()); }

 private:
  template <class T>
  T number() {
    T value = 0;
    if (const std::string_view field = bytes(sizeof value); !field.empty()) {
      std::memcpy(&value, field.data(), sizeof value);
    }
    return value;
  }
};

// Its header, and what follows that.
struct Record {
  static constexpr size_t kHeaderBytes = 8;

  uint32_t type = 0;
  uint16_t misc = 0;
  std::string_view body;
};

}  // namespace ingle::perf
