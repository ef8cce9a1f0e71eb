#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/cursor.h"

namespace ingle::jfr {

// Reads JFR's numbers and strings. As with a Cursor, a read that does not fit fails the stream and yields zero.
class Stream : private Cursor {
 public:
  explicit Stream(std::string_view bytes) : Cursor(bytes) {}

  using Cursor::at_end;
  using Cursor::bytes;
  using Cursor::failed;
  using Cursor::give_up;
  using Cursor::position;
  using Cursor::remaining;

  uint64_t byte() { return at_end() ? give_up() : static_cast<uint8_t>(bytes(1)[0]); }

  // Unlike protobuf's, it ends at the ninth byte, all eight bits of which count.
  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const uint64_t next = byte();
      value |= (next & 0x7F) << shift;
      if (next < 0x80) return value;
    }
    return value | byte() << 56;
  }

  uint64_t big_endian(size_t size) {
    uint64_t value = 0;
    for (const char c : bytes(size)) value = value << 8 | static_cast<uint8_t>(c);
    return value;
  }

  // The number of items that follow, each of a byte at least.
  size_t count() {
    const uint64_t value = varint();
    return value <= remaining() ? value : give_up();
  }

  // Passes over the start of a string that is kept in the constant pool, if that is what comes next. Its id follows.
  bool take_string_reference();
  // As UTF-8. Null, and a string that is kept in the pool, are empty.
  std::string string();
  void skip_string();
};

}  // namespace ingle::jfr
