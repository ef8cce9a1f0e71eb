// The first pass: the steps in the sum of all processes, each charged to one account.
#pragma once

#include <vector>

#include "compare/changes/doubts.h"

namespace ingle::changes {

// A step in the fleet's sum, which a few of its processes may have made.
struct Suspect {
  Account account;
  Reference reference;
  Shift shift;  // With its jump against `reference`.
  Extent extent;
  double noise = 0;                // The variance of one hour's ratio.
  bool rests_on_rollout = false;   // Without its roll-out, it would be taken for the traffic's doing.
  bool needs_both_builds = false;  // Only processes of both builds side by side can tell it from the traffic.
};

// The surest comes first. Each is taken out of `series` before the next is looked for, so that the shares that it
// lowers, and its callers, show no step of their own.
Result<std::vector<Suspect>> find_suspects(StackSeries& series, const std::vector<Function>& functions,
                                           const std::vector<Rollout>& rollouts, Kind kind, bool is_sampled,
                                           StackSource& source);

}  // namespace ingle::changes
