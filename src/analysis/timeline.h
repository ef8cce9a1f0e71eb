// Totals and rates over time, from the totals of single profiles.
#pragma once

#include <vector>

#include "profile/profile.h"
#include "profile/series.h"
#include "profile/summary.h"

namespace ingle {

// The total of one sample type in one profile.
struct Reading {
  Timing timing;
  Number value;
};

// The readings of one process, in any order. There is at least one.
struct ProcessHistory {
  Labels labels;
  std::vector<Reading> readings;
};

// One sample type of some processes. Every reading starts inside `range`.
struct History {
  Kind kind = Kind::kCounter;
  TimeRange range;
  std::vector<ProcessHistory> processes;
};

// From the start of the first data to the end of the last, which may lie past the range. With no data, the range.
TimeRange extent(const History& history);

// How the values of many profiles become one: each is multiplied by its weight, and the sum is divided.
// Counters are plain sums. Gauges are summed over processes and averaged over time.
int64_t weight_of(Kind kind, const Timing& timing);
int64_t divisor_of(const History& history);

// The total, counts and coverage. `type` and `warnings` are left to the caller.
Summary summarize(const History& history);

struct Timeline {
  struct Point {
    Nanos time = 0;    // The start of a step.
    double value = 0;  // Units a second for a counter, and the level for a gauge.
  };
  struct Line {
    Labels labels;
    std::vector<Point> points;  // A step with no data has no point.
  };

  Nanos step = 0;
  std::vector<Line> lines;
};

// A round length that gives a few hundred points at most, and no finer detail than the profiles have.
Nanos default_step(const History& history);

// One line for each value of the label `group_by`, or a single line if that is empty. Steps start at multiples of
// `step`. A profile is spread over the time that it stands for, so the height of a line does not depend on the step.
Timeline timeline(const History& history, Nanos step, std::string_view group_by);

}  // namespace ingle
