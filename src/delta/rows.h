#pragma once

#include <cstdint>
#include <optional>

#include "delta/buffer.h"
#include "delta/key.h"

namespace ingle::delta {

// The key and values of each sample of the current profile, in file order, with an index by key.
class Rows {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  // The caller fills in the first `samples` rows. There is room for `spare` calls of add_absent().
  void reset(size_t samples, size_t columns, size_t spare);

  // Builds the index. A row whose key came earlier is added to that row, set to zero and given another key, which
  // takes it out of every later step. Returns the first row that makes a sum overflow, if any.
  std::optional<size_t> merge();

  void prefetch(Key key) const { __builtin_prefetch(&slots_[key.low & mask_]); }
  uint32_t find(Key key) const { return slots_[slot_of(key)] - 1; }

  // Adds an all-zero row for a key that the profile does not have.
  uint32_t add_absent(Key key);

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  size_t columns() const { return columns_; }
  Key* keys() { return keys_.data(); }
  int64_t* values(size_t row) { return values_.data() + row * columns_; }

  size_t bytes() const { return keys_.bytes() + values_.bytes() + slots_.bytes(); }

 private:
  size_t slot_of(Key key) const {
    size_t at = key.low & mask_;
    while (slots_[at] != 0 && keys_[slots_[at] - 1] != key) at = (at + 1) & mask_;
    return at;
  }

  bool move_values(size_t from, size_t to);

  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t columns_ = 0;
  Buffer<Key> keys_;
  Buffer<int64_t> values_;
  Buffer<uint32_t> slots_;  // A row plus one, or 0 if empty.
  size_t mask_ = 0;
};

// How many keys ahead a loop asks for its slot: enough to hide a miss in the second-level cache.
inline constexpr size_t kPrefetchDistance = 12;

}  // namespace ingle::delta
