#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "formats/pprof/quick_reader.h"

namespace ingle::otlp {

// Walks the fields of one message in any order. The bytes must be followed by a QuickReader's slack.
//
//   while (in.more()) in.take_number(1, count) || in.take_bytes(2, name) || in.skip(2);
//   if (!in.finished()) return damaged();
class Fields : public pprof::QuickReader {
 public:
  using QuickReader::QuickReader;

  bool more() const { return whole() && !finished(); }

  // Each of these reads the next field if it is that one, and says whether it was.
  template <class Number>
  bool take_number(uint8_t field, Number& out) {
    if (!take(field, WireType::kVarint)) return false;
    out = static_cast<Number>(varint());
    return true;
  }

  bool take_bytes(uint8_t field, std::string_view& out) {
    if (!take(field, WireType::kBytes)) return false;
    out = bytes();
    return true;
  }

  bool take_fixed64(uint8_t field, uint64_t& out) {
    if (!take(field, WireType::kFixed64)) return false;
    const char* start = position();
    if (pass(sizeof out)) std::memcpy(&out, start, sizeof out);
    return true;
  }

  // Calls `visit(number)` for this field's part of a repeated number, whether packed or not.
  template <class Visit>
  bool take_numbers(uint8_t field, Visit visit) {
    if (take(field, WireType::kVarint)) {
      visit(varint());
      return true;
    }
    if (!take(field, WireType::kBytes)) return false;
    Fields packed(bytes());
    while (packed.more()) visit(packed.varint());
    if (!packed.finished()) give_up();
    return true;
  }

  // Passes over the next field. The fields up to `last_taken` hold what must not be lost, so meeting one of those here,
  // in a form that the caller did not take, is damage. Returns true.
  bool skip(uint64_t last_taken) {
    const uint64_t tag = varint();
    const auto type = static_cast<WireType>(tag & 7);
    const bool may_skip = whole() && tag >> 3 > last_taken;
    if (may_skip && type == WireType::kVarint) {
      varint();
    } else if (may_skip && type == WireType::kBytes) {
      bytes();
    } else if (may_skip && (type == WireType::kFixed64 || type == WireType::kFixed32)) {
      pass(type == WireType::kFixed64 ? 8 : 4);
    } else {
      give_up();
    }
    return true;
  }

 private:
  bool pass(size_t size) {
    if (rest().size() < size) return give_up() != 0;
    *this = Fields(rest().substr(size));
    return true;
  }
};

}  // namespace ingle::otlp
