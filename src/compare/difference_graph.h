#pragma once

#include "analysis/flame_graph.h"
#include "compare/comparison.h"

namespace ingle {

// Both sides in one flame graph. A box is as wide as its base and its target together, so that paths which are gone are
// as plain as new ones. The comparison must have its joint profile.
FlameGraph difference_graph(const Comparison& comparison, FlameOptions options = {});

}  // namespace ingle
