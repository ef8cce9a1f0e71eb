#include "compare/changes/turnover.h"

#include <algorithm>
#include <cmath>

namespace ingle::changes {
namespace {

// A function counts if it holds this much of the hours from its first to its last.
constexpr double kLeastShare = 0.0005;
// It is absent if it lacks so many samples in a row, over so many hours.
constexpr double kFewestMissingSamples = 20;
constexpr size_t kFewestMissingHours = 2;
constexpr Nanos kLongestRollout = kDay;
constexpr size_t kMostTurnovers = 48;

struct Mark {
  Nanos time = 0;
  bool comes = false;
  Nanos since = 0;  // Of one that goes: when it came.
  double share = 0;
};

// By function and hour.
std::vector<std::vector<bool>> presence_of(const HourlyStacks& stacks, size_t function_count) {
  std::vector<std::vector<bool>> present(function_count, std::vector<bool>(stacks.hours.size()));
  std::vector<size_t> seen_in(stacks.tree.size(), SIZE_MAX);
  for (const Cell& cell : stacks.cells) {
    const size_t hour = stacks.index_of(cell.hour);
    for (const Cell::Entry& entry : cell.entries) {
      for (uint32_t node = entry.node; seen_in[node] != hour; node = stacks.tree[node].parent) {
        seen_in[node] = hour;
        present[stacks.tree[node].function][hour] = true;
      }
    }
  }
  return present;
}

// `total` and `usual_hour` are in samples.
void add_marks(const std::vector<bool>& present, const std::vector<Nanos>& hours, double total, double usual_hour,
               std::vector<Mark>& marks) {
  const auto first = std::find(present.begin(), present.end(), true);
  if (first == present.end()) return;
  const double hourly = total / static_cast<double>(std::find(present.rbegin(), present.rend(), true).base() - first);
  if (hourly < kLeastShare * usual_hour) return;
  Nanos since = 0;
  for (size_t from = 0, to = 0; from < hours.size(); from = ++to) {
    while (to < hours.size() && !present[to]) ++to;
    if (to - from < kFewestMissingHours || hourly * static_cast<double>(to - from) < kFewestMissingSamples) continue;
    if (from > 0) marks.push_back({hours[from], false, since, hourly / usual_hour});
    if (to < hours.size()) marks.push_back({since = hours[to], true, 0, hourly / usual_hour});
  }
}

std::vector<Mark> marks_of(const HourlyStacks& stacks, size_t function_count) {
  std::vector<double> below(stacks.tree.size());
  for (const Cell& cell : stacks.cells) {
    for (const Cell::Entry& entry : cell.entries) below[entry.node] += entry.value / stacks.sample_value;
  }
  stacks.tree.add_up(below);
  std::vector<double> totals(function_count);
  for (uint32_t node = 1; node < below.size(); ++node) totals[stacks.tree[node].function] += below[node];
  const std::vector<std::vector<bool>> present = presence_of(stacks, function_count);
  std::vector<Mark> marks;
  for (size_t function = 1; function < function_count; ++function) {
    add_marks(present[function], stacks.hours, totals[function], below[0] / static_cast<double>(stacks.hours.size()),
              marks);
  }
  std::sort(marks.begin(), marks.end(), [](const Mark& a, const Mark& b) { return a.time < b.time; });
  return marks;
}

}  // namespace

// Functions that come and go all day, as a nightly job's do, could stretch a turnover past others. So each hour with a
// mark starts one, which ends with the old function that is most like what came in that hour.
std::vector<TimeRange> find_turnovers(const HourlyStacks& stacks, size_t function_count) {
  const std::vector<Mark> marks = marks_of(stacks, function_count);
  std::map<std::pair<Nanos, Nanos>, double> shares;
  for (auto mark = marks.begin(); mark != marks.end(); ++mark) {
    Nanos end = mark->time;
    double best = 0;
    for (auto other = mark; mark->comes && other != marks.end() && other->time <= mark->time + kLongestRollout;
         ++other) {
      const double likeness = std::min(other->share / mark->share, mark->share / other->share);
      if (other->comes || other->since > mark->time - kLongestRollout / 2 || likeness <= best) continue;
      best = likeness;
      end = other->time;
    }
    shares[{mark->time, end}] += mark->share;
  }
  // One that recurs every day is no new build.
  std::vector<std::pair<double, TimeRange>> ranked;
  for (const auto& [time, share] : shares) {
    const bool recurs = shares.contains({time.first - kDay, time.second - kDay}) &&
                        std::abs(shares.at({time.first - kDay, time.second - kDay}) - share) < kLeastShare;
    if (!recurs) ranked.push_back({share, {time.first, time.second}});
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  ranked.resize(std::min(ranked.size(), kMostTurnovers));
  std::vector<TimeRange> turnovers;
  turnovers.reserve(ranked.size());
  for (const auto& [share, time] : ranked) turnovers.push_back(time);
  // The longer of two that start together comes first, since the shorter has both spellings after it.
  std::sort(turnovers.begin(), turnovers.end(),
            [](TimeRange a, TimeRange b) { return std::pair(a.from, -a.to) < std::pair(b.from, -b.to); });
  return turnovers;
}

}  // namespace ingle::changes
