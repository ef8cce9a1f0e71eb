#pragma once

#include <array>
#include <string_view>

#include "delta/key.h"
#include "delta/tables.h"

namespace ingle::delta {

// Reads the labels of one profile. A few short ones, such as a heap's object sizes, recur in most samples, so those
// are remembered by their bytes.
class Labels {
 public:
  struct Label {
    Key key;  // Zero for a label with no value. A sample's labels are added up, so that their order does not count.
    Text name;
    Text text;
    Text unit;
  };

  void reset() {
    for (Slot& slot : slots_) slot.bytes = 0;
  }

  // The result is valid until the next call.
  const Label& read(std::string_view message, const Strings& strings, Damage& damage) {
    if (message.size() >= sizeof(uint64_t)) return uncached_ = parse(message, strings, damage);
    const uint64_t end_mark = uint64_t{1} << (8 * message.size());
    const uint64_t bytes = (load_word(message.data()) & (end_mark - 1)) | end_mark;
    Slot& slot = slots_[bytes * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)];
    if (slot.bytes != bytes) [[unlikely]] {
      slot = {bytes, parse(message, strings, damage)};
    }
    return slot.label;
  }

 private:
  static constexpr int kSlotBits = 9;

  struct Slot {
    uint64_t bytes;
    Label label;
  };

  static Label parse(std::string_view message, const Strings& strings, Damage& damage);

  std::array<Slot, 1 << kSlotBits> slots_ = {};
  Label uncached_ = {};
};

}  // namespace ingle::delta
