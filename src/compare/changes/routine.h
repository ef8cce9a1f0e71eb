// Tells the turns of the traffic's cycles from changes.
#pragma once

#include <vector>

#include "compare/changes/shifts.h"

namespace ingle::changes {

struct Circumstances {
  bool has_rhythm = false;  // The ratio follows the day, by an amount like the shift's, and so depends on the traffic.
  bool traffic_moved = false;  // So did the rest of the service, at the same time.
  bool has_rollout = false;
};

// Whether the shift of that index is a weekend's start or end, comes every day or week, or is one of too many.
bool is_routine(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours, Circumstances circumstances);

}  // namespace ingle::changes
