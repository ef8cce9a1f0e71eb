#include "analysis/timeline.h"

#include <algorithm>
#include <array>
#include <map>

namespace ingle {
namespace {

constexpr Nanos kWantedPoints = 300;

constexpr std::array<Nanos, 17> kRoundSteps = {kSecond,      2 * kSecond,  5 * kSecond, 10 * kSecond, 15 * kSecond,
                                               30 * kSecond, kMinute,      2 * kMinute, 5 * kMinute,  10 * kMinute,
                                               15 * kMinute, 30 * kMinute, kHour,       2 * kHour,    6 * kHour,
                                               12 * kHour,   kDay};

TimeRange stands_for(Kind kind, const Timing& timing) {
  return {kind == Kind::kGauge ? timing.end() - timing.interval : timing.start, timing.end()};
}

Nanos covered(Kind kind, const Timing& timing) { return kind == Kind::kGauge ? timing.interval : timing.duration; }

TimeRange unite(TimeRange a, TimeRange b) { return {std::min(a.from, b.from), std::max(a.to, b.to)}; }

Nanos overlap(TimeRange a, TimeRange b) { return std::max<Nanos>(0, std::min(a.to, b.to) - std::max(a.from, b.from)); }

// From the start of the first data to the end of the last.
TimeRange extent(Kind kind, const ProcessHistory& process) {
  TimeRange all = stands_for(kind, process.readings.front().timing);
  for (const Reading& reading : process.readings) all = unite(all, stands_for(kind, reading.timing));
  return all;
}

// The readings as stretches of time with a level each. Processes are profiled in turns, so at either end of `window`
// most of them lack up to one interval. They were running all the same: their first and last level is held that long.
struct Stretch {
  TimeRange time;
  double level;
};

std::vector<Stretch> stretches(Kind kind, const ProcessHistory& process, TimeRange window) {
  const TimeRange own = extent(kind, process);
  std::vector<Stretch> all;
  all.reserve(process.readings.size());
  for (const auto& [timing, value] : process.readings) {
    TimeRange time = stands_for(kind, timing);
    if (time.from == own.from && own.from - window.from < timing.interval) time.from = window.from;
    if (time.to == own.to && window.to - own.to < timing.interval) time.to = window.to;
    all.push_back({time, as_double(value) / (kind == Kind::kGauge ? 1 : to_seconds(timing.duration))});
  }
  return all;
}

TimeRange extent(const std::vector<Stretch>& stretches) {
  TimeRange all = stretches.front().time;
  for (const Stretch& stretch : stretches) all = unite(all, stretch.time);
  return all;
}

// Units a second over the time that was covered, counted for the part of `window` in which the process was there.
double mean_rate(const ProcessHistory& process, TimeRange window) {
  double value = 0;
  double seconds = 0;
  for (const Reading& reading : process.readings) {
    value += as_double(reading.value);
    seconds += to_seconds(reading.timing.duration);
  }
  // Profiles that overlap come from processes that share their labels, and add up.
  seconds = std::min(seconds, to_seconds(extent(Kind::kCounter, process).length()));
  const TimeRange present = extent(stretches(Kind::kCounter, process, window));
  return value / seconds * to_seconds(present.length()) / to_seconds(window.length());
}

Nanos step_start(Nanos time, Nanos step) { return time - (time % step + step) % step; }

// Adds one process to `levels`, which is keyed by the start of each step.
void add_levels(const std::vector<Stretch>& stretches, TimeRange window, Nanos step, std::map<Nanos, double>& levels) {
  struct Cell {
    double area = 0;
    double seconds = 0;
  };
  std::map<Nanos, Cell> cells;
  for (const Stretch& stretch : stretches) {
    const TimeRange time{stretch.time.from, std::min(stretch.time.to, window.to)};
    for (Nanos start = step_start(time.from, step); start < time.to && time.from < time.to; start += step) {
      const double seconds = to_seconds(overlap(time, {start, start + step}));
      Cell& cell = cells.try_emplace(cells.end(), start)->second;
      cell.area += stretch.level * seconds;
      cell.seconds += seconds;
    }
  }
  const TimeRange present{extent(stretches).from, std::min(extent(stretches).to, window.to)};
  for (const auto& [start, cell] : cells) {
    const double present_seconds = to_seconds(overlap(present, {start, start + step}));
    const double level = cell.area / std::min(cell.seconds, present_seconds);
    levels[start] += level * present_seconds / to_seconds(overlap(window, {start, start + step}));
  }
}

}  // namespace

TimeRange extent(const History& history) {
  if (history.processes.empty()) return history.range;
  TimeRange all = extent(history.kind, history.processes.front());
  for (const ProcessHistory& process : history.processes) all = unite(all, extent(history.kind, process));
  return all;
}

int64_t weight_of(Kind kind, const Timing& timing) { return kind == Kind::kGauge ? timing.interval : 1; }

int64_t divisor_of(const History& history) {
  if (history.kind != Kind::kGauge || history.processes.empty()) return 1;
  // The last profiles may reach past the range, and keep their whole weight. No process may count more than once.
  Nanos divisor = overlap(extent(history), history.range);
  for (const ProcessHistory& process : history.processes) {
    divisor = std::max(divisor, extent(history.kind, process).length());
  }
  return divisor;
}

Summary summarize(const History& history) {
  Summary summary;
  Coverage coverage{.range = history.range, .processes = history.processes.size()};
  Sum total;
  for (const ProcessHistory& process : history.processes) {
    summary.profiles += process.readings.size();
    for (const auto& [timing, value] : process.readings) {
      total.add(value, weight_of(history.kind, timing));
      coverage.covered_seconds += to_seconds(covered(history.kind, timing));
    }
  }
  if (history.kind == Kind::kCounter) {
    const TimeRange window = extent(history);
    coverage.rate = 0;
    for (const ProcessHistory& process : history.processes) *coverage.rate += mean_rate(process, window);
  }
  summary.total = total.divided_by(divisor_of(history));
  summary.coverage = coverage;
  return summary;
}

Nanos default_step(const History& history) {
  Nanos interval = history.range.length() / 30;
  for (const ProcessHistory& process : history.processes) {
    interval = std::min(interval, process.readings.back().timing.interval / 10 * 9);  // Scrapes are never quite even.
  }
  const Nanos least = std::max(history.range.length() / kWantedPoints, history.processes.empty() ? 0 : interval);
  const auto* round = std::lower_bound(kRoundSteps.begin(), kRoundSteps.end(), least);
  return round != kRoundSteps.end() ? *round : (least / kDay + 1) * kDay;
}

Timeline timeline(const History& history, Nanos step, std::string_view group_by) {
  Timeline result{.step = step};
  if (history.processes.empty()) return result;
  const TimeRange all = extent(history);
  const TimeRange window{all.from, std::min(all.to, history.range.to)};

  std::map<std::string_view, std::map<Nanos, double>> groups;
  for (const ProcessHistory& process : history.processes) {
    add_levels(stretches(history.kind, process, window), window, step, groups[label_value(process.labels, group_by)]);
  }
  for (const auto& [value, levels] : groups) {
    Timeline::Line& line = result.lines.emplace_back();
    if (!value.empty()) line.labels.emplace(group_by, value);
    for (const auto& [time, level] : levels) line.points.push_back({time, level});
  }
  return result;
}

}  // namespace ingle
