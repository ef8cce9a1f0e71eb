// The stacks of a profile, spelled out only on demand. Most stacks of an upload are in the store already, and a digest
// finds them in a fifth of the time that building the profile's own tree and walking the store's would take.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/digest128.h"
#include "profile/profile.h"

namespace ingle {

// A stack is a list of places, each of one or more frames. Digests stand for the frames at Detail::kLines.
class LazyStacks {
 public:
  using Place = uint64_t;

  struct Spelling {
    CallTree tree;
    std::vector<FrameId> frames;  // Outermost first within each place.
    std::vector<uint32_t> ends;   // For each place, where its frames end.
  };

  virtual ~LazyStacks() = default;

  virtual std::span<const Digest128> stack_digests() const = 0;  // By sample.
  virtual std::span<const Digest128> place_digests() const = 0;

  // Leaf first.
  virtual std::span<const Place> places_of(size_t sample) const = 0;
  virtual Spelling spell(std::span<const Place> places) const = 0;
};

// If there are `stacks`, they take the place of the profile's tree: its samples have only their labels, and may repeat.
struct LazyProfile {
  Profile profile;
  std::shared_ptr<const LazyStacks> stacks;
};

}  // namespace ingle
