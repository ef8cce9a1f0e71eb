// From the confirmed suspects to what a person is told.
#pragma once

#include <vector>

#include "compare/changes/found_change.h"
#include "compare/changes/suspects.h"

namespace ingle::changes {

// Those that come to be charged to one function at one time make one change.
std::vector<FoundChange> describe_changes(const std::vector<Suspect>& suspects, const StackSeries& series,
                                          const std::vector<Function>& functions, const ServiceFacts& facts,
                                          const std::vector<Rollout>& rollouts);

}  // namespace ingle::changes
