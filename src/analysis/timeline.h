// Totals and rates over time, from the totals of single profiles.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "profile/series.h"
#include "profile/summary.h"

namespace ingle {

// One sample type in one profile, or in several of one process that start in the same hour.
struct Reading {
  Nanos start = 0;     // Of the first profile.
  TimeRange time;      // From the first moment that they stand for to the last.
  Nanos stood = 0;     // The sum of the lengths that they stand for.
  Nanos measured = 0;  // The sum of the lengths in which they were measured. Of a gauge, the same as `stood`.
  Nanos interval = 0;  // The longest.
  uint64_t profiles = 0;
  Sum amount;  // A gauge's values are each multiplied by the nanoseconds that they stand for.

  static Reading of(Kind kind, const Timing& timing, Number total);
  void add(const Reading& other);
};

struct ProcessHistory {
  std::string group;              // Its value of the label that lines are drawn by.
  std::vector<Reading> readings;  // By start. There is at least one.
};

// One sample type of some processes. Every reading starts inside `range`.
struct History {
  Kind kind = Kind::kCounter;
  TimeRange range;
  std::vector<ProcessHistory> processes;
};

// From the start of the first data to the end of the last, which may lie past the range. With no data, the range.
TimeRange extent(const History& history);

// How the amounts of many profiles become one value: counters are plain sums, and gauges are summed over processes and
// averaged over time.
int64_t divisor_of(const History& history);

// The total, counts and coverage. `type` and `warnings` are left to the caller.
Summary summarize(const History& history);

struct Timeline {
  struct Point {
    Nanos time = 0;               // The start of a step.
    double value = 0;             // Units a second for a counter, and the level for a gauge.
    std::optional<double> share;  // In the history of a function: its part of the selection, from 0 to 1.
  };
  struct Line {
    std::string group;
    std::vector<Point> points;  // A step with no data has no point.
  };

  Nanos step = 0;
  std::string group_by;  // The label whose values the groups are.
  std::vector<Line> lines;
  std::optional<Nanos> archived_until;  // Earlier points come from the daily archive.
};

// A round length that gives a few hundred points at most, and is no shorter than the time between profiles.
Nanos default_step(const History& history);

// One line for each group. Steps start at multiples of `step`. A reading is spread over the time that it stands for, so
// the height of a line does not depend on the step.
Timeline timeline(const History& history, Nanos step);

// The mean height of the timeline. Unlike a gauge's total, it does not count time without profiles as 0.
double mean_level(const History& history);

}  // namespace ingle
