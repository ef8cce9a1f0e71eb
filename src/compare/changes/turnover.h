// When functions came or went. Without a label for the build, that is the only sign of a new spelling.
#pragma once

#include <vector>

#include "compare/changes/hourly_stacks.h"

namespace ingle::changes {

// By time. Each is from the first hour with the new functions to the first without the old ones, and may be empty.
std::vector<TimeRange> find_turnovers(const HourlyStacks& stacks, size_t function_count);

}  // namespace ingle::changes
