#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ingle::jfr {

// Reads JFR's numbers and strings. As with a Cursor, a read that does not fit fails the stream and yields zero.
class Stream {
 public:
  explicit Stream(std::string_view bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool at_end() const { return at_ == end_; }
  bool failed() const { return failed_; }
  size_t remaining() const { return static_cast<size_t>(end_ - at_); }
  const char* position() const { return at_; }

  uint64_t byte() { return at_ != end_ ? static_cast<uint8_t>(*at_++) : give_up(); }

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

  std::string_view bytes(uint64_t size) {
    if (size > remaining()) return {end_, give_up()};
    at_ += size;
    return {at_ - size, size};
  }

  // Passes over the start of a string that is kept in the constant pool, if that is what comes next. Its id follows.
  bool take_string_reference();
  // As UTF-8. Null, and a string that is kept in the pool, are empty.
  std::string string();
  void skip_string();

  uint64_t give_up() {
    failed_ = true;
    at_ = end_;
    return 0;
  }

 private:
  const char* at_;
  const char* end_;
  bool failed_ = false;
};

}  // namespace ingle::jfr
