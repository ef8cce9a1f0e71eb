#include "delta/rows.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ingle::delta {

void Rows::reset(size_t samples, size_t columns, size_t spare) {
  size_ = samples;
  capacity_ = samples + spare;
  columns_ = columns;
  keys_.reset(capacity_);
  values_.reset(capacity_ * columns);
}

std::optional<size_t> Rows::merge() {
  // The index is kept sparse, because each taken slot that a search meets is a mispredicted branch.
  mask_ = std::bit_ceil(4 * capacity_) - 1;
  slots_.reset_to_zero(mask_ + 1);
  for (size_t row = 0; row < size_; ++row) {
    if (row + kPrefetchDistance < size_) prefetch(keys_[row + kPrefetchDistance]);
    uint32_t& slot = slots_[slot_of(keys_[row])];
    if (slot == 0) {
      slot = static_cast<uint32_t>(row + 1);
      continue;
    }
    if (!move_values(row, slot - 1)) return row;
    keys_[row] = {~keys_[row].low, ~keys_[row].high};
  }
  return std::nullopt;
}

bool Rows::move_values(size_t from, size_t to) {
  for (size_t column = 0; column < columns_; ++column) {
    int64_t& sum = values(to)[column];
    if (__builtin_add_overflow(sum, std::exchange(values(from)[column], 0), &sum)) return false;
  }
  return true;
}

uint32_t Rows::add_absent(Key key) {
  const auto row = static_cast<uint32_t>(size_++);
  keys_[row] = key;
  std::fill_n(values(row), columns_, 0);
  slots_[slot_of(key)] = row + 1;
  return row;
}

}  // namespace ingle::delta
