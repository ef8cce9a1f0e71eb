#pragma once

#include <cstdint>

#include "delta/buffer.h"

namespace ingle::delta {

// Finds a mapping, function or location by the id that the file gave it. Items are numbered from 1 in file order.
// Go's ids are those same numbers, and then no table is built.
class Ids {
 public:
  // Prepares for at most `capacity` calls of add(). `seed` keeps a file from choosing ids that all share a slot.
  void reset(size_t capacity, uint64_t seed) {
    capacity_ = capacity;
    seed_ = seed;
    size_ = 0;
    in_order_ = 0;
  }

  // Gives `id` to the next item. Returns false if it is zero or taken.
  bool add(uint64_t id) {
    if (id != ++size_ || id != in_order_ + 1) [[unlikely]] {
      return add_out_of_order(id);
    }
    ++in_order_;
    return true;
  }

  // Returns 0 if no item has `id`.
  uint32_t find(uint64_t id) const { return id <= in_order_ ? static_cast<uint32_t>(id) : find_out_of_order(id); }

  // The ids from 1 to this are their items' numbers.
  uint64_t in_order() const { return in_order_; }

  size_t bytes() const { return slots_.bytes(); }

 private:
  struct Slot {
    uint64_t id;
    uint32_t item;  // 0 in an empty slot.
  };

  bool add_out_of_order(uint64_t id);
  uint32_t find_out_of_order(uint64_t id) const;
  size_t slot_of(uint64_t id) const;

  size_t capacity_ = 0;
  uint64_t seed_ = 0;
  uint64_t size_ = 0;
  uint64_t in_order_ = 0;
  Buffer<Slot> slots_;  // For the items after those in order.
  size_t mask_ = 0;
};

}  // namespace ingle::delta
