#include "delta/ids.h"

#include <bit>

#include "delta/key.h"

namespace ingle::delta {

bool Ids::add_out_of_order(uint64_t id) {
  if (size_ == in_order_ + 1) {
    mask_ = std::bit_ceil(2 * capacity_) - 1;
    slots_.reset_to_zero(mask_ + 1);
  }
  Slot& slot = slots_[slot_of(id)];
  if (id <= in_order_ || slot.item != 0) return false;
  slot = {id, static_cast<uint32_t>(size_)};
  return true;
}

uint32_t Ids::find_out_of_order(uint64_t id) const { return size_ == in_order_ ? 0 : slots_[slot_of(id)].item; }

size_t Ids::slot_of(uint64_t id) const {
  size_t at = absorb({seed_, 0}, {id, 0}).low & mask_;
  while (slots_[at].item != 0 && slots_[at].id != id) at = (at + 1) & mask_;
  return at;
}

}  // namespace ingle::delta
