// Tells the turns of the traffic's cycles from changes.
#pragma once

#include <vector>

#include "compare/changes/shifts.h"

namespace ingle::changes {

struct Circumstances {
  bool is_apart = false;    // The shift shows against other work that keeps in proportion all day.
  bool has_rhythm = false;  // The ratio follows the day, by an amount like the shift's, and so depends on the traffic.
  bool traffic_moved = false;   // So did the rest of the service, at the same time.
  bool traffic_turned = false;  // It is higher or lower than the day before.
  bool has_rollout = false;
};

// The median difference between the hours after that shift and the same hours a day earlier, where those are before it.
// Nothing if too few lie between its neighbours.
std::optional<double> day_on_day(const std::vector<std::optional<double>>& values, const Shifts& shifts, size_t index,
                                 const std::vector<Nanos>& hours);

// Whether the shift of that index is a weekend's start or end, comes every day or week, or is one of too many.
bool is_routine(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours, Circumstances circumstances);

}  // namespace ingle::changes
