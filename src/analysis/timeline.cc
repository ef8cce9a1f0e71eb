#include "analysis/timeline.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "analysis/time_ranges.h"

namespace ingle {
namespace {

constexpr Nanos kWantedPoints = 300;

// A process that is silent for longer than this was not there.
constexpr Nanos kLongestPause = 2 * kHour;

constexpr std::array<Nanos, 17> kRoundSteps = {kSecond,      2 * kSecond,  5 * kSecond, 10 * kSecond, 15 * kSecond,
                                               30 * kSecond, kMinute,      2 * kMinute, 5 * kMinute,  10 * kMinute,
                                               15 * kMinute, 30 * kMinute, kHour,       2 * kHour,    6 * kHour,
                                               12 * kHour,   kDay};

TimeRange extent(const ProcessHistory& process) {
  TimeRange all = process.readings.front().time;
  for (const Reading& reading : process.readings) all = unite(all, reading.time);
  return all;
}

// Between one profile and the next. It is the median, since an outage says nothing of how often a process is profiled.
Nanos usual_pause(const ProcessHistory& process) {
  std::vector<Nanos> pauses;
  for (size_t i = 1; i < process.readings.size(); ++i)
    pauses.push_back(process.readings[i].time.from - process.readings[i - 1].time.to);
  if (pauses.size() < 2) return 0;
  const auto middle = pauses.begin() + (std::ssize(pauses) - 1) / 2;
  std::nth_element(pauses.begin(), middle, pauses.end());
  return *middle > 0 && *middle <= kLongestPause ? *middle : 0;
}

// When a process was there.
struct Presence {
  TimeRange own;                // The extent of its data.
  std::vector<TimeRange> runs;  // `drawn` without long pauses, and up to a process that it replaces or is replaced by.
  TimeRange drawn;              // `own`, held to the ends of the window.
  Nanos unheld_length = 0;
  Nanos spacing = 0;  // The usual time from one of its profiles to the next.

  // Processes are profiled in turns, so at either end of `window` most of them lack up to one turn. They were running
  // all the same: their first and last level is held that long.
  Presence(const ProcessHistory& process, TimeRange window) : own(extent(process)) {
    Nanos profiles = 0;
    for (const Reading& reading : process.readings) {
      append_range(runs, reading.time, kLongestPause);
      spacing = std::max(spacing, reading.interval);
      profiles += static_cast<Nanos>(reading.profiles);
    }
    unheld_length = total_length(runs);
    const auto run_count = static_cast<Nanos>(runs.size());
    if (profiles > run_count)
      spacing = std::max(spacing, (unheld_length - run_count * spacing) / (profiles - run_count));
    const bool starts_window = own.from - window.from < spacing;
    const bool ends_window = window.to - own.to < spacing;
    drawn = {starts_window ? window.from : own.from, ends_window ? std::max(window.to, runs.back().from) : own.to};
    runs.front().from = drawn.from;
    runs.back().to = drawn.to;
  }

  TimeRange held(TimeRange time) const {
    return {time.from == own.from ? drawn.from : time.from, time.to == own.to ? drawn.to : time.to};
  }
};

// Where processes are profiled now and then, one that takes another's place is first seen up to a pause later. Each of
// the two counts up to the middle of that gap.
void bridge_replacements(const History& history, TimeRange window, std::vector<Presence>& presences) {
  std::vector<std::pair<Nanos, size_t>> starts;
  std::vector<std::pair<Nanos, size_t>> ends;
  for (size_t i = 0; i < presences.size(); ++i) {
    if (presences[i].drawn.from > window.from) starts.emplace_back(presences[i].own.from, i);
    if (presences[i].drawn.to < window.to) ends.emplace_back(presences[i].own.to, i);
  }
  std::sort(starts.begin(), starts.end());
  std::sort(ends.begin(), ends.end());
  auto next = starts.begin();
  for (const auto& [end, old] : ends) {
    const Nanos pause = usual_pause(history.processes[old]);
    if (pause == 0) continue;
    while (next != starts.end() && next->first < end - pause / 2) ++next;
    if (next == starts.end() || next->first > end + pause + pause / 4) continue;
    const auto [start, successor] = *next++;
    if (start > end) presences[old].runs.back().to = presences[successor].runs.front().from = end + (start - end) / 2;
  }
}

// All the processes, and the time in which any of them was there.
struct Fleet {
  TimeRange window;
  std::vector<Presence> presences;
  std::vector<TimeRange> runs;

  Fleet(const History& history, TimeRange within) : window(within) {
    presences.reserve(history.processes.size());
    for (const ProcessHistory& process : history.processes) presences.emplace_back(process, window);
    bridge_replacements(history, window, presences);
    for (const Presence& presence : presences) runs.insert(runs.end(), presence.runs.begin(), presence.runs.end());
    runs = merged_ranges(std::move(runs));
  }
};

// What one process has in one step.
struct Cell {
  double area = 0;  // Level times seconds.
  double seconds = 0;
  TimeRange time;
};

using Cells = std::map<Nanos, Cell>;  // By the start of each step.

Cells cells_of(Kind kind, const ProcessHistory& process, const Presence& presence, TimeRange window, Nanos step) {
  Cells cells;
  for (const Reading& reading : process.readings) {
    const double level = reading.amount.rounded() /
                         (kind == Kind::kGauge ? static_cast<double>(reading.measured) : to_seconds(reading.measured));
    const double density = static_cast<double>(reading.stood) / static_cast<double>(reading.time.length());
    const TimeRange time{presence.held(reading.time).from, std::min(presence.held(reading.time).to, window.to)};
    for (Nanos start = round_down(time.from, step); start < time.to && time.from < time.to; start += step) {
      const double seconds = to_seconds(overlap(time, {start, start + step})) * density;
      Cell& cell = cells.try_emplace(cells.end(), start, Cell{.time = time})->second;
      cell = {cell.area + level * seconds, cell.seconds + seconds, unite(cell.time, time)};
    }
  }
  return cells;
}

// Whether the pause after `cell` is only the wait for the process's next profile: no longer than one or two of its
// turns, on average or just before or after.
bool is_usual_pause(const Cells& cells, Cells::const_iterator cell, Nanos spacing) {
  const auto pause_after = [&](Cells::const_iterator one) {
    return std::next(one) == cells.end() ? 0 : std::next(one)->second.time.from - one->second.time.to;
  };
  if (std::next(cell) == cells.end()) return false;
  const Nanos before = cell == cells.begin() ? 0 : pause_after(std::prev(cell));
  return pause_after(cell) <= std::max({spacing, before, pause_after(std::next(cell))}) / 2 * 5;
}

// The starts of the steps in which the process has the level of `cell`.
TimeRange steps_held(const Cells& cells, Cells::const_iterator cell, const Presence& presence, Nanos step) {
  const Nanos from = cell == cells.begin() ? round_down(presence.runs.front().from, step) : cell->first;
  if (std::next(cell) == cells.end()) return {from, std::max(cell->first + 1, presence.runs.back().to)};
  return {from, is_usual_pause(cells, cell, presence.spacing) ? std::next(cell)->first : cell->first + 1};
}

// Draws one line. Where any process has data, one that is only between two of its profiles keeps its level.
std::vector<Timeline::Point> draw(const History& history, const Fleet& fleet, const std::vector<size_t>& members,
                                  Nanos step) {
  std::vector<Cells> all_cells;
  std::map<Nanos, double> areas;
  for (const size_t member : members) {
    all_cells.push_back(cells_of(history.kind, history.processes[member], fleet.presences[member], fleet.window, step));
    for (const auto& [start, cell] : all_cells.back()) areas[start];
  }
  const auto seconds_in = [&](const std::vector<TimeRange>& runs, Nanos start) {
    return to_seconds(overlap(runs, {start, std::min(start + step, fleet.window.to)}));
  };
  for (size_t i = 0; i < members.size(); ++i) {
    const Presence& presence = fleet.presences[members[i]];
    for (auto cell = all_cells[i].begin(); cell != all_cells[i].end(); ++cell) {
      const double level = cell->second.area / std::min(cell->second.seconds, seconds_in(presence.runs, cell->first));
      const TimeRange held = steps_held(all_cells[i], cell, presence, step);
      for (auto area = areas.lower_bound(held.from); area != areas.end() && area->first < held.to; ++area)
        area->second += level * seconds_in(presence.runs, area->first);
    }
  }
  std::vector<Timeline::Point> points;
  points.reserve(areas.size());
  for (const auto& [start, area] : areas) points.push_back({start, area / seconds_in(fleet.runs, start)});
  return points;
}

}  // namespace

Reading Reading::of(Kind kind, const Timing& timing, Number total) {
  const bool gauge = kind == Kind::kGauge;
  const TimeRange time{gauge ? timing.end() - timing.interval : timing.start, timing.end()};
  Reading reading{timing.start, time, time.length(), gauge ? timing.interval : timing.duration, timing.interval, 1};
  reading.amount.add(total, gauge ? timing.interval : 1);
  return reading;
}

void Reading::add(const Reading& other) {
  start = std::min(start, other.start);
  time = unite(time, other.time);
  stood = std::min(stood, kMaxTime - std::min(other.stood, kMaxTime)) + other.stood;
  measured = std::min(measured, kMaxTime - std::min(other.measured, kMaxTime)) + other.measured;
  interval = std::max(interval, other.interval);
  profiles += other.profiles;
  amount.add(other.amount);
}

TimeRange extent(const History& history) {
  if (history.processes.empty()) return history.range;
  TimeRange all = extent(history.processes.front());
  for (const ProcessHistory& process : history.processes) all = unite(all, extent(process));
  return all;
}

int64_t divisor_of(const History& history) {
  if (history.kind != Kind::kGauge || history.processes.empty()) return 1;
  // The last profiles may reach past the range, and keep their whole weight. No process may count more than once.
  Nanos divisor = overlap(extent(history), history.range);
  for (const ProcessHistory& process : history.processes) divisor = std::max(divisor, extent(process).length());
  return divisor;
}

// Each process's level over the time that was covered, counted for the part of the time in which it was there.
double mean_level(const History& history) {
  const Fleet fleet(history, extent(history));
  double sum = 0;
  for (size_t i = 0; i < history.processes.size(); ++i) {
    Sum amount;
    double measured = 0;
    for (const Reading& reading : history.processes[i].readings) {
      amount.add(reading.amount);
      measured += to_seconds(reading.measured);
    }
    // Profiles that overlap come from processes that share their labels, and add up.
    const Presence& presence = fleet.presences[i];
    sum += amount.rounded() / std::min(measured, to_seconds(presence.unheld_length)) *
           to_seconds(total_length(presence.runs));
  }
  if (history.kind == Kind::kGauge) sum /= kSecond;
  return fleet.runs.empty() ? 0 : sum / to_seconds(total_length(fleet.runs));
}

Summary summarize(const History& history) {
  Summary summary;
  Coverage coverage{.range = history.range, .processes = history.processes.size()};
  Sum total;
  Sum measured;
  for (const ProcessHistory& process : history.processes) {
    for (const Reading& reading : process.readings) {
      summary.profiles += reading.profiles;
      total.add(reading.amount);
      measured.add(reading.measured);
    }
  }
  coverage.covered_seconds = as_double(measured.divided_by(kSecond));
  if (history.kind == Kind::kCounter) coverage.rate = mean_level(history);
  summary.total = total.divided_by(divisor_of(history));
  summary.coverage = coverage;
  return summary;
}

Nanos default_step(const History& history) {
  Nanos interval = history.range.length() / 30;
  for (const ProcessHistory& process : history.processes) {
    interval = std::min(interval, process.readings.back().interval / 10 * 9);  // Scrapes are never quite even.
  }
  const Nanos least = std::max(history.range.length() / kWantedPoints, history.processes.empty() ? 0 : interval);
  const auto* round = std::lower_bound(kRoundSteps.begin(), kRoundSteps.end(), least);
  return round != kRoundSteps.end() ? *round : (least / kDay + 1) * kDay;
}

Timeline timeline(const History& history, Nanos step) {
  Timeline result{.step = step};
  const TimeRange all = extent(history);
  const Fleet fleet(history, {all.from, std::min(all.to, history.range.to)});
  std::map<std::string_view, std::vector<size_t>> groups;
  for (size_t i = 0; i < history.processes.size(); ++i) groups[history.processes[i].group].push_back(i);
  for (const auto& [group, members] : groups)
    result.lines.push_back({std::string(group), draw(history, fleet, members, step)});
  return result;
}

}  // namespace ingle
