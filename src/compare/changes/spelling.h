// Gives a whole history the spelling of its last build, so that a rename or a new wrapper breaks no function's series.
#pragma once

#include <vector>

#include "compare/changes/hourly_stacks.h"
#include "compare/changes/rollouts.h"

namespace ingle::changes {

// What became of the nodes at one change of spelling.
struct Respelling {
  Nanos start = 0;
  std::vector<bool> old_builds;  // They keep the old spelling after `start`...
  Nanos until = 0;               // ...and up to this hour.
  std::vector<uint32_t> old_images;
  std::vector<uint32_t> new_images;

  bool is_old(Nanos hour, uint32_t build) const {
    return hour < start || (hour < until && build < old_builds.size() && old_builds[build]);
  }
  const std::vector<uint32_t>& images(Nanos hour, uint32_t build) const {
    return is_old(hour, build) ? old_images : new_images;
  }
};

// The comparison's matching is applied at each roll-out, and wherever else functions come or go. Returns the changes
// that were made to `stacks`, in their order.
Result<std::vector<Respelling>> unify_spelling(HourlyStacks& stacks, const std::vector<Function>& functions,
                                               const std::vector<Rollout>& rollouts, StackSource& source);

}  // namespace ingle::changes
