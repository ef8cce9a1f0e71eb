// How many replicas a fleet had. A gap in the data is no fewer replicas, and one that replaces another is no more.
#pragma once

#include <vector>

#include "analysis/timeline.h"

namespace ingle {

// Takes the readings of each process, by the hour and in order, of which it may have none. Gives for each the part of
// the fleet's time in which it was there, which is more than 1 for several that share their labels.
std::vector<double> replica_shares(const std::vector<std::vector<Reading>>& processes);

}  // namespace ingle
