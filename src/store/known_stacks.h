#pragma once

#include <vector>

#include "base/digest128.h"
#include "profile/call_tree.h"

namespace ingle {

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

  DigestTable<NodeId> stacks;
  DigestTable<Run> places;  // In `frames`.
  std::vector<FramePair> frames;

  uint64_t memory_bytes() const {
    return stacks.memory_bytes() + places.memory_bytes() + frames.capacity() * sizeof(FramePair);
  }
};

}  // namespace ingle
