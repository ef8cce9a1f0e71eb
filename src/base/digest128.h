#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ingle {

// XXH3-128. It stands for the content: among 2^32 items, two share one with a chance of 2^-65.
struct Digest128 {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const Digest128&) const = default;
};

// A hash table with its keys and values in the slots, so that a look-up waits for memory once, or if it was announced
// with prefetch(), not at all.
template <class Value>
class DigestTable {
 public:
  // How many look-ups ahead it pays to call prefetch().
  static constexpr size_t kLookAhead = 16;

  void prefetch(const Digest128& key) const { __builtin_prefetch(&slots_[home(key)]); }

  const std::optional<Value>& find(const Digest128& key) const { return slots_[place_of(key)].value; }

  // `make()` gives the value of a new key. It must not use this table.
  template <class Make>
  Value find_or_add(const Digest128& key, Make make) {
    Slot& slot = slots_[place_of(key)];
    if (slot.value) return *slot.value;
    const Value value = make();
    slot = {key, value};
    if (++size_ > slots_.size() / 4 * 3) grow();
    return value;
  }

  size_t memory_bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    Digest128 key;
    std::optional<Value> value;
  };

  size_t home(const Digest128& key) const { return key.low & mask_; }

  size_t place_of(const Digest128& key) const {
    size_t at = home(key);
    while (slots_[at].value && slots_[at].key != key) at = (at + 1) & mask_;
    return at;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.value) slots_[place_of(slot.key)] = slot;
    }
  }

  size_t mask_ = 15;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
  size_t size_ = 0;
};

}  // namespace ingle
