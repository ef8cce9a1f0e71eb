#include "analysis/time_ranges.h"

namespace ingle {

Nanos overlap(const std::vector<TimeRange>& ranges, TimeRange other) {
  Nanos sum = 0;
  auto range =
      std::partition_point(ranges.begin(), ranges.end(), [&](TimeRange known) { return known.to <= other.from; });
  for (; range != ranges.end() && range->from < other.to; ++range) sum += overlap(*range, other);
  return sum;
}

Nanos total_length(const std::vector<TimeRange>& ranges) {
  Nanos sum = 0;
  for (const TimeRange& range : ranges) sum += range.length();
  return sum;
}

std::vector<TimeRange> merged_ranges(std::vector<TimeRange> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](TimeRange a, TimeRange b) { return a.from < b.from; });
  std::vector<TimeRange> merged;
  for (const TimeRange& range : ranges) append_range(merged, range, 1);
  return merged;
}

// Ranges that start within `least_gap` of each other have no gap between them, so they are joined in buckets of that
// length, which needs no sorting. Over very long times there would be too many buckets.
std::vector<TimeRange> gaps_in(const std::vector<TimeRange>& ranges, TimeRange within, Nanos least_gap) {
  std::vector<TimeRange> ordered;
  if (static_cast<size_t>(within.length() / least_gap) < 8 * ranges.size()) {
    ordered.resize(within.length() / least_gap + 1);
    for (const TimeRange& range : ranges) {
      TimeRange& bucket = ordered[(std::clamp(range.from, within.from, within.to) - within.from) / least_gap];
      bucket = bucket.length() == 0 ? range : unite(bucket, range);
    }
  } else {
    ordered = merged_ranges(ranges);
  }
  ordered.push_back({within.to, within.to + 1});
  std::vector<TimeRange> gaps;
  Nanos covered_to = within.from;
  for (const TimeRange& range : ordered) {
    if (range.length() == 0) continue;
    if (std::min(range.from, within.to) - covered_to >= least_gap)
      gaps.push_back({covered_to, std::min(range.from, within.to)});
    covered_to = std::max(covered_to, range.to);
  }
  return gaps;
}

}  // namespace ingle
