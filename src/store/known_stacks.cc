#include "store/known_stacks.h"

#include "base/huge_pages.h"

namespace ingle {

void StackTable::add(const Digest128& stack, NodeId node) {
  Slot& slot = slots_[place_of(stack)];
  if (slot.node != kFree) return;
  slot = {stack.low, static_cast<uint32_t>(stack.high), node};
  if (++size_ > slots_.size() / 4 * 3) grow();
}

void StackTable::grow() {
  std::vector<Slot> other;
  other.reserve(2 * slots_.size());
  prefer_huge_pages(other);
  other.resize(2 * slots_.size());
  other.swap(slots_);
  for (const Slot& slot : other) {
    if (slot.node != kFree) slots_[place_of({slot.low, slot.high})] = slot;
  }
}

}  // namespace ingle
