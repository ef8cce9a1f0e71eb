#include "sources/snapshot_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "base/text.h"
#include "profile/summary.h"
#include "sources/snapshot_names.h"

namespace ingle {
namespace {

// Copying a folder gives its files times that are closer than this.
constexpr Nanos kShortestFileInterval = kSecond / 2;

// Folded stacks do not say what they count.
bool has_bare_counts(const Profile& profile) {
  return profile.columns.size() == 1 && profile.columns[0].type == SampleType{"samples", "count"} &&
         profile.metadata.period.type.empty();
}

SampleType type_by_name(std::string_view path) {
  const std::string name = to_lower(path);
  const size_t goroutines = name.rfind("goroutine");
  const size_t heap = name.rfind("heap");
  const bool is_of_goroutines = goroutines != std::string::npos && (heap == std::string::npos || heap < goroutines);
  return is_of_goroutines ? SampleType{"goroutine", "count", Kind::kGauge}
                          : SampleType{"inuse_space", "bytes", Kind::kGauge};
}

// Whether they tell the snapshots apart. A file that is there twice does no harm.
bool are_usable(const std::vector<Nanos>& times) {
  const std::set distinct(times.begin(), times.end());
  return *distinct.begin() > 0 && 2 * distinct.size() > times.size();
}

}  // namespace

Status SnapshotSet::add_file(const std::string& path, Nanos modified, const Profile& profile) {
  return add({.name = path, .stamp = profile.metadata.time, .modified = modified}, profile);
}

Status SnapshotSet::add_live(const std::string& address, Nanos time, const Profile& profile) {
  return add({.name = address, .is_live = true, .stamp = time}, profile);
}

Status SnapshotSet::add(Taken taken, const Profile& profile) {
  INGLE_ASSIGN(const auto found, in_context(printable(taken.name), column_to_search(taken.name, profile)));
  Pile& pile = piles_.try_emplace(found.second, found.second).first->second;
  taken.holdings = leaks::holdings_of(profile, *found.first, pile.holders);
  for (const Column& column : profile.columns) {
    if (column.type.name == "alloc_space") taken.allocated = as_double(column.total());
  }
  pile.snapshots.push_back(std::move(taken));
  return {};
}

Result<std::pair<const Column*, SampleType>> SnapshotSet::column_to_search(const std::string& name,
                                                                           const Profile& profile) const {
  if (has_bare_counts(profile)) {
    if (type_.empty()) return std::pair(profile.columns.data(), type_by_name(name));
    return std::pair(profile.columns.data(),
                     SampleType{type_, type_.ends_with("space") ? "bytes" : "count", Kind::kGauge});
  }
  if (!type_.empty()) {
    INGLE_ASSIGN(const Column* column, choose_column(profile, type_));
    INGLE_TRY(leaks::check_type(column->type));
    return std::pair(column, column->type);
  }
  std::vector<SampleType> types;
  std::vector<std::string> names;
  for (const Column& column : profile.columns) {
    types.push_back(column.type);
    names.push_back(printable(column.type.name));
  }
  const std::vector<size_t> usual = leaks::usual_types(types);
  if (usual.empty())
    return fail(Fault::kBadInput, "it has no memory in use and no goroutines, only " + join(names, ", "));
  return std::pair(&profile.columns[usual[0]], types[usual[0]]);
}

// By the profiles' own stamps, or else by their names, by --interval or by the times of the files.
void SnapshotSet::set_times(std::vector<Taken*>& snapshots) {
  std::stable_sort(snapshots.begin(), snapshots.end(),
                   [](const Taken* a, const Taken* b) { return strverscmp(a->name.c_str(), b->name.c_str()) < 0; });
  const auto times_by = [&](auto get) {
    std::vector<Nanos> times;
    times.reserve(snapshots.size());
    for (const Taken* taken : snapshots) times.push_back(get(*taken));
    return times;
  };
  std::vector<Nanos> times = times_by([](const Taken& taken) { return std::min(taken.stamp, kMaxTime); });
  if (!are_usable(times)) times = times_by([](const Taken& taken) { return time_in_name(taken.name).value_or(0); });
  if (!are_usable(times)) {
    times = times_by([](const Taken& taken) { return taken.modified; });
    const auto too_close = [](Nanos a, Nanos b) { return b - a < kShortestFileInterval; };
    const bool are_real = interval_ == 0 && std::adjacent_find(times.begin(), times.end(), too_close) == times.end();
    const Nanos step = std::min(interval_ > 0 ? interval_ : kHour, kMaxTime / static_cast<Nanos>(times.size()));
    for (size_t i = 0; !are_real && i < times.size(); ++i) times[i] = static_cast<Nanos>(i) * step;
    used_file_times_ = used_file_times_ || (are_real && times.size() > 1);
    has_undated_ = has_undated_ || (!are_real && interval_ == 0);
  }
  for (size_t i = 0; i < times.size(); ++i) snapshots[i]->holdings.time = times[i];
  std::stable_sort(snapshots.begin(), snapshots.end(),
                   [](const Taken* a, const Taken* b) { return a->holdings.time < b->holdings.time; });
}

std::vector<leaks::Watched> SnapshotSet::processes_of(Pile& pile) {
  std::vector<std::string> paths;
  for (const Taken& taken : pile.snapshots) {
    if (!taken.is_live) paths.push_back(taken.name);
  }
  const std::vector<std::string> patterns = processes_in_names(paths);
  auto pattern = patterns.begin();
  std::map<Labels, std::vector<Taken*>> groups;
  for (Taken& taken : pile.snapshots)
    groups[taken.is_live ? Labels{{"address", taken.name}} : Labels{{"files", *pattern++}}].push_back(&taken);

  std::vector<leaks::Watched> processes;
  for (auto& [labels, snapshots] : groups) {
    set_times(snapshots);
    std::vector<leaks::Holdings> holdings;
    for (Taken* taken : snapshots) holdings.push_back(std::move(taken->holdings));
    leaks::Watched& watched = processes.emplace_back(leaks::watch(labels, std::move(holdings)));
    for (size_t i = 1; i < snapshots.size(); ++i) {
      if (snapshots[i]->allocated < snapshots[i - 1]->allocated) watched.doubts.push_back(snapshots[i]->holdings.time);
    }
  }
  return processes;
}

Result<LeakReport> SnapshotSet::search() && {
  LeakReport report{.range = {kMaxTime, 0}};
  std::map<SampleType, std::vector<leaks::Watched>> processes;
  for (auto& [type, pile] : piles_) {
    processes[type] = processes_of(pile);
    report.types.push_back(type);
    report.profiles += pile.snapshots.size();
    report.processes = std::max<uint64_t>(report.processes, processes[type].size());
    for (const Taken& taken : pile.snapshots)
      report.range = {std::min(report.range.from, taken.holdings.time), std::max(report.range.to, taken.holdings.time)};
  }
  std::stable_partition(report.types.begin(), report.types.end(), std::not_fn(leaks::is_of_goroutines));
  if (used_file_times_)
    report.warnings.emplace_back("the snapshots have no time stamps, so the times of their files are used");
  if (has_undated_) {
    report.warnings.emplace_back(
        "the snapshots tell no time, so they are taken to be an hour apart, in the order of their names; --interval "
        "sets that");
  }
  leaks::Search search(has_undated_ ? leaks::Origin::kUndatedFiles : leaks::Origin::kFiles);
  for (const SampleType& type : report.types) {
    const std::vector<leaks::Watched>& all = processes[type];
    INGLE_TRY(search.add({"", type, piles_.at(type).holders, all.size(),
                          [&](size_t index) { return Result<leaks::Watched>(all[index]); }}));
  }
  std::move(search).finish(report);
  return report;
}

}  // namespace ingle
