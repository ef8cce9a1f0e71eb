#pragma once

#include <cstdint>
#include <string_view>

#include "base/varint.h"

namespace ingle {

// Reads untrusted bytes from front to back, and never outside them.
//
// A read that does not fit marks the cursor as failed and moves it to the end, where every read yields zero or
// nothing. A caller can therefore read a whole record and check failed() once.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool at_end() const { return at_ == end_; }
  bool failed() const { return failed_; }
  size_t remaining() const { return static_cast<size_t>(end_ - at_); }
  const char* position() const { return at_; }

  uint64_t varint() {
    if (at_ != end_ && static_cast<uint8_t>(*at_) < 0x80) return static_cast<uint8_t>(*at_++);
    uint64_t value = 0;
    const char* next = read_varint(at_, end_, value);
    if (next == nullptr) return give_up();
    at_ = next;
    return value;
  }

  int64_t signed_varint() { return unzigzag(varint()); }

  // A varint that must be below `limit`, such as an index into a table.
  uint64_t varint_below(uint64_t limit) {
    const uint64_t value = varint();
    return value < limit ? value : give_up();
  }

  // The number of items that follow. Each takes a byte at least, so a damaged count cannot ask for much memory.
  size_t count() {
    const uint64_t value = varint();
    return value <= remaining() ? value : give_up();
  }

  std::string_view bytes(uint64_t size) {
    if (size > remaining()) return {end_, give_up()};
    const std::string_view taken(at_, size);
    at_ += size;
    return taken;
  }

  std::string_view sized_bytes() { return bytes(varint()); }

  // Fails the cursor, also for damage that only the caller can see. Returns 0.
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

}  // namespace ingle
