#pragma once

#include <optional>
#include <vector>

#include "base/digest128.h"
#include "profile/call_tree.h"

namespace ingle {

// The nodes of stacks, by digest. Every sample of every upload is looked up here, and waits for memory, so unlike a
// DigestTable it has slots of 16 bytes, on huge pages. It compares 96 bits: among 2^22 stacks, two share those with a
// chance of 2^-53.
class StackTable {
 public:
  // How many look-ups ahead it pays to call prefetch().
  static constexpr size_t kLookAhead = 16;

  void prefetch(const Digest128& stack) const { __builtin_prefetch(&slots_[wrapped(stack.low)]); }

  std::optional<NodeId> find(const Digest128& stack) const {
    const NodeId node = slots_[place_of(stack)].node;
    return node == kFree ? std::nullopt : std::optional(node);
  }

  // Does nothing if the stack is there.
  void add(const Digest128& stack, NodeId node);

  size_t memory_bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  static constexpr NodeId kFree{UINT32_MAX};

  struct Slot {
    uint64_t low = 0;
    uint32_t high = 0;
    NodeId node = kFree;
  };

  size_t wrapped(uint64_t place) const { return place & (slots_.size() - 1); }

  size_t place_of(const Digest128& stack) const {
    for (size_t place = wrapped(stack.low);; place = wrapped(place + 1)) {
      const Slot& slot = slots_[place];
      if ((slot.low == stack.low && slot.high == static_cast<uint32_t>(stack.high)) || slot.node == kFree) return place;
    }
  }

  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t size_ = 0;
};

// What the digests of LazyStacks stand for in one line tree and its function tree. It is only in memory, and is filled
// by uploads.
struct KnownStacks {
  struct FramePair {
    FrameId line{};
    FrameId function{};
  };
  struct Run {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  StackTable stacks;        // And beginnings of stacks.
  DigestTable<Run> places;  // In `frames`.
  std::vector<FramePair> frames;

  uint64_t memory_bytes() const {
    return stacks.memory_bytes() + places.memory_bytes() + frames.capacity() * sizeof(FramePair);
  }
};

}  // namespace ingle
