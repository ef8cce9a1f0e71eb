#include "compare/leaks/describe.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "compare/leaks/culprit.h"
#include "symbols/build_labels.h"

namespace ingle::leaks {
namespace {

constexpr size_t kMostCharts = 8;
constexpr size_t kChartPoints = 160;

Nanos from_hours(double hours) { return std::llround(hours * kHour / kMillisecond) * kMillisecond; }

TimeRange time_of_growth(const Record& record, const Life& life) {
  const bool is_late = record.trend.first > 0;
  return {is_late ? life.time.to - from_hours(record.trend.hours) : life.time.from, life.time.to};
}

// No stretch of it spans a restart.
std::vector<LeakingProcess::Point> chart_of(const Watched& watched, Site site, const Holders& holders,
                                            std::span<const Nanos> restarts) {
  const size_t few = (watched.snapshots.size() + kChartPoints - 1) / kChartPoints;
  std::vector<LeakingProcess::Point> chart;
  size_t taken = few;
  for (const Holdings& snapshot : watched.snapshots) {
    double held = 0;
    for (const auto& [stack, amount] : snapshot.stacks)
      held += stack == site || holders.function_of(stack) == site ? amount : 0;
    if (taken == few || std::binary_search(restarts.begin(), restarts.end(), snapshot.time)) {
      chart.push_back({snapshot.time, held});
      taken = 0;
    }
    chart.back().value = std::min(chart.back().value, held);
    ++taken;
  }
  return chart;
}

}  // namespace

std::string_view version_label_of(const Labels& labels) {
  using Names = std::span<const std::string_view>;
  for (const Names names : {Names(kVersionLabels), Names(kCommitLabels)}) {
    const auto found = std::find_if(names.begin(), names.end(), [&](auto name) { return labels.contains(name); });
    if (found != names.end()) return *found;
  }
  return {};
}

Description::Description(const Verdict& verdict, const Census& census, const Holders& holders,
                         std::span<const KnownProcess> processes)
    : verdict_(&verdict), census_(&census), holders_(&holders) {
  leak_.growth_per_hour = verdict.rate;
  leak_.share_per_hour = verdict.rate / verdict.whole;
  leak_.processes_seen = processes.size();
  list_processes(processes);
  leak_.time = leak_.processes[0].time;
  leak_.held = leak_.processes[0].held;
  for (const LeakingProcess& process : leak_.processes) {
    if (leak_.processes[0].time.to + kHour < process.time.to && leak_.time.to < process.time.to)
      leak_.held = process.held;
    leak_.time = {std::min(leak_.time.from, process.time.from), std::max(leak_.time.to, process.time.to)};
  }
  leak_.version_label = version_label_of(leak_.processes[0].labels);
  name_versions();
}

void Description::list_processes(std::span<const KnownProcess> processes) {
  std::map<size_t, size_t> places;
  std::vector<double> hours;
  for (const Record* record : verdict_->records) {
    const Life& life = census_->lives[record->life];
    const TimeRange time = time_of_growth(*record, life);
    const auto [place, is_new] = places.try_emplace(life.process, processes_.size());
    if (is_new) {
      processes_.push_back(life.process);
      leak_.processes.push_back({processes[life.process].labels, time, 0, 0, processes[life.process].restarts});
      hours.push_back(0);
    }
    LeakingProcess& process = leak_.processes[place->second];
    process.time = {std::min(process.time.from, time.from), std::max(process.time.to, time.to)};
    if (time.to == process.time.to) process.held = record->held;
    process.growth_per_hour += record->gain();
    hours[place->second] += record->outline_hours;
  }
  for (size_t i = 0; i < hours.size(); ++i) leak_.processes[i].growth_per_hour /= hours[i];
}

void Description::name_versions() {
  std::map<std::string_view, Nanos> releases;  // When each was first seen.
  for (const Life& life : census_->lives) {
    Nanos& first = releases.try_emplace(life.version, life.time.from).first->second;
    first = std::min(first, life.time.from);
  }
  std::set<std::pair<Nanos, std::string_view>> leaking;
  for (const Record* record : verdict_->records) {
    const std::string& version = census_->lives[record->life].version;
    leaking.emplace(releases.at(version), version);
  }
  leak_.first_version = leaking.begin()->second;

  // Processes report in turns, and a restart hides a leak for a while. So it is over only if others have shown that.
  const Nanos grace = std::min(kHour, leak_.time.length() / 4);
  std::set<std::pair<Nanos, std::string_view>> fixed;
  for (const Life* life : lives_without(*verdict_, *census_, *holders_)) {
    const std::pair<Nanos, std::string_view> release(releases.at(life->version), life->version);
    const bool is_later = life->time.to > leak_.time.to + grace;
    if (is_later) leak_.active = false;
    if (life->version.empty() || leaking.contains(release)) continue;
    if (release < *leaking.begin()) leak_.new_in_version = true;
    if (release > *leaking.rbegin() && is_later) fixed.insert(release);
  }
  if (!fixed.empty()) leak_.fixed_version = fixed.begin()->second;
}

std::span<const size_t> Description::wanted() const {
  return std::span(processes_).first(std::min(processes_.size(), kMostCharts));
}

void Description::add_snapshots(size_t process, const Watched& watched) {
  const size_t place = std::find(wanted().begin(), wanted().end(), process) - wanted().begin();
  if (place == wanted().size()) return;
  leak_.processes[place].chart = chart_of(watched, verdict_->site, *holders_, leak_.processes[place].restarts);
  if (place > 0) return;

  const Record& best = *verdict_->records[0];
  const Life& life = census_->lives[best.life];
  const auto born = std::find_if(watched.snapshots.begin(), watched.snapshots.end(),
                                 [&](const Holdings& snapshot) { return snapshot.time == life.time.from; });
  Culprit culprit = find_culprit(std::span(born, life.snapshots).subspan(best.trend.first), verdict_->site, *holders_);
  leak_.place = std::move(culprit.place);
  leak_.stack = std::move(culprit.stack);
  leak_.evidence = {"", culprit.early, culprit.late};
}

}  // namespace ingle::leaks
