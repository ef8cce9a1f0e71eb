// The steps of one ratio.
#pragma once

#include <optional>
#include <vector>

#include "compare/changes/explanation.h"
#include "compare/changes/rollouts.h"

namespace ingle::changes {

// A level must be seen in this many hours, before a step and after it.
inline constexpr size_t kFewestHoursOfLevel = 3;

// One move of a ratio to another level, at once or over hours.
struct Shift {
  Hourly progress;   // 0 before it, and 1 after.
  size_t first = 0;  // The index of the first hour in which it shows...
  size_t last = 0;   // ...and of the first in which it is nearly whole.
  Estimate jump;     // Of the logarithm.
  double merit = 0;  // By how much it lowers the cost of the explanation, less its price.
  std::optional<size_t> rollout;
  bool is_burst = false;  // It soon came back, and `progress` is only its outline.
};

struct Shifts {
  std::vector<Shift> list;                    // By time.
  std::vector<Estimate> further;              // By hour: what one more step into that hour would be.
  std::vector<std::optional<double>> values;  // By hour: those of the ratio.
  double swing = 0;                           // From the low to the high of the daily rhythm, in logarithms.
  double noise = 0;                           // The usual variance of an hour.
};

struct ShiftOptions {
  const std::vector<Nanos>& hours;
  const std::vector<Rollout>& rollouts;
  double price = 0;    // What a step must lower the cost by. One that follows a roll-out is cheaper.
  Nanos settling = 0;  // Moves that follow each other more closely are one.
};

std::vector<std::optional<double>> values_by_hour(const Ratio& ratio);

Shifts find_shifts(const Ratio& ratio, const ShiftOptions& options);

// How far a ratio moves with a shift.
struct Reaction : Estimate {
  bool has_rhythm = false;
};

// The shifts may be another ratio's.
Reaction measure_shift(const Ratio& ratio, const Shifts& shifts, size_t index);

}  // namespace ingle::changes
