#include "grafana/steps.h"

#include <algorithm>
#include <cmath>

namespace ingle::grafana {
namespace {

// Of `amount`, what falls into the first `elapsed` of `length`.
Sum part_of(const Sum& amount, Nanos elapsed, Nanos length) {
  const Int128 whole = amount.integers();
  return {whole / length * elapsed + whole % length * elapsed / length,
          amount.fractions() * (static_cast<double>(elapsed) / static_cast<double>(length))};
}

}  // namespace

Result<Steps> Steps::of(const Query& query, double seconds, const Limits& limits) {
  if (std::isnan(seconds) || seconds < 0.001) return fail(Fault::kUsage, "the step must be 0.001 seconds at least");
  Steps steps;
  steps.range_ = query.range();
  steps.length_ = std::llround(std::min(seconds, to_seconds(kMaxTime / 2)) * 1000) * kMillisecond;
  steps.origin_ = steps.range_.from;
  if (steps.length_ % kHour == 0 && steps.range_.length() > kDay) {
    steps.grain_ = Grain::kHours;
    steps.origin_ = round_down(steps.range_.from, kHour);
  }

  TimeRange data{steps.range_.to, steps.range_.from};
  for (const Slice& slice : query.matches().slices)
    data = {std::min(data.from, slice.digest().first_start), std::max(data.to, slice.digest().end)};
  const Nanos count = std::max<Nanos>(std::min(data.to, steps.range_.to) - data.from, 0) / steps.length_;
  if (static_cast<uint64_t>(count) <= limits.max_timeline_points) return steps;
  return over_limit("the number of steps", limits.max_timeline_points, "max_timeline_points");
}

void Steps::spread(Sums& sums, TimeRange time, const Sum& amount) const {
  time.to = std::min(time.to, range_.to);
  int64_t step = number(time.from);
  Sum given;
  const auto give_up_to = [&](const Sum& due) {
    sums[step].add(Sum(due.integers() - given.integers(), due.fractions() - given.fractions()));
    given = due;
  };
  for (; end_of(step) < time.to; ++step) give_up_to(part_of(amount, end_of(step) - time.from, time.length()));
  give_up_to(amount);
}

std::vector<uint32_t> largest_groups(const std::map<uint32_t, double>& sizes, const Groups& groups, int64_t limit) {
  std::vector<uint32_t> kept;
  kept.reserve(sizes.size());
  for (const auto& entry : sizes) kept.push_back(entry.first);
  const auto by_labels = [&](uint32_t a, uint32_t b) { return groups.labels(a) < groups.labels(b); };
  std::sort(kept.begin(), kept.end(), by_labels);
  if (limit <= 0 || kept.size() <= static_cast<size_t>(limit)) return kept;
  std::stable_sort(kept.begin(), kept.end(), [&](uint32_t a, uint32_t b) { return sizes.at(a) > sizes.at(b); });
  kept.resize(limit);
  std::sort(kept.begin(), kept.end(), by_labels);
  return kept;
}

}  // namespace ingle::grafana
