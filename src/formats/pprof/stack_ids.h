#pragma once

#include <cstdint>
#include <string_view>

#include "formats/pprof/quick_reader.h"

namespace ingle::pprof {

// The location ids of one sample as they lie in the file: in one packed field, or in a field each.
class StackIds {
 public:
  // Takes them from the sample, if they come next.
  explicit StackIds(QuickReader& sample) {
    if (sample.take(1, WireType::kBytes)) {
      bytes_ = sample.bytes();
      return;
    }
    const char* begin = sample.position();
    while (sample.take(1, WireType::kVarint)) sample.varint();
    if (sample.whole()) bytes_ = {begin, sample.position()};
    tag_bytes_ = 1;
  }

  // Calls `visit(id)` for each, outermost first. Returns false as soon as that does, or if an id is damaged.
  // The file has the leaf first, so this reads backwards. Before each id lies a tag, or the end of another number.
  template <class Visit>
  bool visit_from_root(Visit visit) const {
    if (!bytes_.empty() && goes_on(bytes_.back())) return false;
    for (const char* end = bytes_.data() + bytes_.size(); end != bytes_.data(); end -= tag_bytes_) {
      uint64_t id = static_cast<uint8_t>(end[-1]);
      if (goes_on(static_cast<char>(end[-2] & end[-3]))) [[unlikely]] {
        const char* begin = end - 3;
        while (goes_on(begin[-1])) --begin;
        if (read_varint(begin, end, id) == nullptr) return false;
        end = begin;
      } else {  // One byte or two is too irregular to predict, so no branch depends on it.
        const int64_t two = int64_t{static_cast<int8_t>(end[-2])} >> 7;  // All ones, or zero.
        id = id << (two & 7) | (end[-2] & 0x7F & two);
        end += two - 1;
      }
      if (!visit(id)) return false;
    }
    return true;
  }

 private:
  static bool goes_on(char byte) { return static_cast<uint8_t>(byte) >= 0x80; }

  std::string_view bytes_;
  size_t tag_bytes_ = 0;  // Before each id.
};

}  // namespace ingle::pprof
