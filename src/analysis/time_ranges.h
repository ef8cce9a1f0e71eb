// Sets of moments, as lists of ranges that are in order and apart.
#pragma once

#include <algorithm>
#include <vector>

#include "base/time.h"

namespace ingle {

// The shortest range that holds both.
inline TimeRange unite(TimeRange a, TimeRange b) { return {std::min(a.from, b.from), std::max(a.to, b.to)}; }

inline Nanos overlap(TimeRange a, TimeRange b) {
  return std::max<Nanos>(0, std::min(a.to, b.to) - std::max(a.from, b.from));
}
Nanos overlap(const std::vector<TimeRange>& ranges, TimeRange other);

Nanos total_length(const std::vector<TimeRange>& ranges);

// Joins `range` to the last ones, unless it starts at least `least_gap` after them.
inline void append_range(std::vector<TimeRange>& ranges, TimeRange range, Nanos least_gap) {
  for (; !ranges.empty() && range.from - ranges.back().to < least_gap; ranges.pop_back())
    range = unite(range, ranges.back());
  ranges.push_back(range);
}

// `ranges` may be in any order.
std::vector<TimeRange> merged_ranges(std::vector<TimeRange> ranges);

// The stretches of `within`, of at least `least_gap`, that none of `ranges` touches. Those may be in any order.
std::vector<TimeRange> gaps_in(const std::vector<TimeRange>& ranges, TimeRange within, Nanos least_gap);

}  // namespace ingle
