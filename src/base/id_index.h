#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ingle {

// A hash index over items that the caller keeps in a list of its own, numbered 0, 1, 2... It stores no keys, only
// eight bytes a slot.
class IdIndex {
 public:
  uint32_t size() const { return size_; }

  // Makes room for that many ids at once.
  void reserve(size_t ids) {
    if (ids > slots_.size() / 4 * 3) move_to(std::bit_ceil(std::max<size_t>(16, 2 * ids)));
  }

  // Returns the id for which `equals(id)` holds. If there is none it returns the next id, which is size() before the
  // call, and the caller appends the item to its list. The high bits of `hash` must be well mixed.
  template <class Equals>
  uint32_t find_or_add(uint64_t hash, Equals equals) {
    if (size_ >= slots_.size() / 4 * 3) move_to(std::max<size_t>(16, 2 * slots_.size()));
    const auto tag = static_cast<uint32_t>(hash >> 32);
    for (size_t at = home(tag);; at = after(at)) {
      Slot& slot = slots_[at];
      if (slot.id == kEmpty) {
        slot = {tag, size_};
        return size_++;
      }
      if (slot.tag == tag && equals(slot.id)) return slot.id;
    }
  }

  // Takes the next id for an item that is known to be new, or that is never looked up.
  uint32_t add(uint64_t hash) {
    return find_or_add(hash, [](uint32_t /*id*/) { return false; });
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  struct Slot {
    uint32_t tag = 0;
    uint32_t id = kEmpty;
  };

  size_t home(uint32_t tag) const { return (uint64_t{tag} * slots_.size()) >> 32; }
  size_t after(size_t at) const { return (at + 1) & (slots_.size() - 1); }

  void move_to(size_t slot_count) {
    std::vector<Slot> old(slot_count);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.id == kEmpty) continue;
      size_t at = home(slot.tag);
      while (slots_[at].id != kEmpty) at = after(at);
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_;
  uint32_t size_ = 0;
};

}  // namespace ingle
