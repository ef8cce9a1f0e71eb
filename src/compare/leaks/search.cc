#include "compare/leaks/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "compare/leaks/describe.h"
#include "compare/leaks/restarts.h"

namespace ingle::leaks {
namespace {

constexpr size_t kMostLeaks = 100;  // Of one service and type.

// Growth that may yet turn out to be traffic or a cache must be this many times as fast to come first.
constexpr double kDoubt = 30;

double rank_of(const Verdict& verdict) { return verdict.rate / verdict.whole / (verdict.is_proven ? 1 : kDoubt); }

uint64_t memory_of(const SiteTable& table, const Watched& watched) {
  uint64_t bytes = (table.functions.size() + table.stacks.size()) * table.times.size() * sizeof(Point);
  for (const Holdings& snapshot : watched.snapshots) bytes += snapshot.stacks.capacity() * sizeof(Holding);
  return bytes;
}

// Each process is read once, however many leaks need it.
Status add_snapshots(std::vector<Description>& descriptions, const Suspects& suspects) {
  std::set<size_t> wanted;
  for (const Description& description : descriptions)
    wanted.insert(description.wanted().begin(), description.wanted().end());
  for (const size_t process : wanted) {
    INGLE_ASSIGN(const Watched watched, suspects.read(process));
    for (Description& description : descriptions) description.add_snapshots(process, watched);
  }
  return {};
}

// A function may leak by itself and through a helper.
void add_leak(std::vector<std::pair<double, Leak>>& leaks, double rank, Leak leak) {
  const auto same = std::find_if(leaks.begin(), leaks.end(), [&](const auto& entry) {
    const Leak& other = entry.second;
    return other.service == leak.service && other.type == leak.type && other.place.function == leak.place.function;
  });
  if (same == leaks.end()) return leaks.push_back({rank, std::move(leak)});
  if (same->second.active != leak.active) return;
  same->first += rank;
  same->second.growth_per_hour += leak.growth_per_hour;
  same->second.share_per_hour += leak.share_per_hour;
  same->second.held += leak.held;
}

std::string rounded(Nanos length) {
  const Nanos unit = length >= 10 * kMinute ? kMinute : kSecond;
  return format_duration(round_down(length + unit / 2, unit));
}

LeakHistory history_of(const Census& census) {
  const size_t fewest = census.rules.fewest_snapshots();
  const auto by_count = [](const Life& a, const Life& b) { return a.snapshots < b.snapshots; };
  const Life& best = *std::max_element(census.lives.begin(), census.lives.end(), by_count);
  const Nanos interval = best.time.length() / static_cast<Nanos>(std::max<size_t>(best.snapshots - 1, 1));
  LeakHistory history{false, best.time.length() + interval, interval * static_cast<Nanos>(fewest)};
  if (census.rules.origin != Origin::kStore) {
    history.enough = best.snapshots >= fewest;
    if (!history.enough) {
      history.message =
          fmt::format("too little history: finding a leak needs at least {} snapshots of one process, and has {}",
                      fewest, best.snapshots);
    }
    return history;
  }
  const auto poolable =
      std::count_if(census.lives.begin(), census.lives.end(), [](const Life& life) { return life.snapshots >= 3; });
  if (best.snapshots >= fewest || poolable >= 10) history.have = census.time.length() + interval;
  history.need = std::max(history.need, kWarmUp);
  history.enough = history.have >= history.need;
  if (!history.enough) {
    history.message = fmt::format(
        "too little history: finding a leak needs at least {} with {} profiles of one process, and has {} with {}; "
        "until then only fast growth is listed, and it may be a warm-up",
        rounded(history.need), fewest, rounded(history.have), best.snapshots);
  }
  return history;
}

}  // namespace

bool is_of_goroutines(const SampleType& type) {
  return type.name.find("goroutine") != std::string::npos || type.name.find("thread") != std::string::npos;
}

std::vector<size_t> usual_types(std::span<const SampleType> types) {
  const auto merit = [&](size_t index) {
    const SampleType& type = types[index];
    return std::pair(type.name == "inuse_space" || type.name == "goroutine", type.unit == "bytes");
  };
  std::map<bool, size_t> best;
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].kind != Kind::kGauge) continue;
    size_t& known = best.try_emplace(is_of_goroutines(types[i]), i).first->second;
    if (merit(i) > merit(known)) known = i;
  }
  std::vector<size_t> indexes;
  indexes.reserve(best.size());
  for (const auto& entry : best) indexes.push_back(entry.second);
  return indexes;
}

Status check_type(const SampleType& type) {
  if (type.kind == Kind::kGauge) return {};
  return fail(Fault::kUsage,
              fmt::format("a leak is in what is held, such as inuse_space or goroutine, and {} adds up over time",
                          in_quotes(type.name)));
}

Status Search::add(const Suspects& suspects) {
  Census census{{origin_, suspects.type.unit != "bytes"}};
  std::vector<KnownProcess> processes;
  Tabulator tabulator(suspects.holders);
  for (size_t process = 0; process < suspects.processes; ++process) {
    INGLE_ASSIGN(Watched watched, suspects.read(process));
    const SiteTable table = tabulator.tabulate(watched);
    INGLE_TRY(suspects.reserve(memory_of(table, watched) + census.memory_bytes() + suspects.holders.memory_bytes()));
    std::vector<Nanos>& known = restarts_[watched.labels];
    watched.doubts.insert(watched.doubts.end(), known.begin(), known.end());
    const std::vector<size_t> restarts = find_restarts(table, watched.doubts, origin_ != Origin::kUndatedFiles);
    known.clear();
    for (const size_t index : restarts) known.push_back(table.times[index]);
    const std::string version(label_value(watched.labels, version_label_of(watched.labels)));
    census.add(process, version, table, restarts, watched.load, suspects.holders);
    processes.push_back({std::move(watched.labels), known});
  }
  if (census.lives.empty()) return {};
  note_history(census);

  std::vector<Verdict> verdicts = judge_sites(census, suspects.holders);
  std::stable_sort(verdicts.begin(), verdicts.end(),
                   [](const auto& a, const auto& b) { return rank_of(a) > rank_of(b); });
  verdicts.resize(std::min(verdicts.size(), kMostLeaks));
  std::vector<Description> descriptions;
  descriptions.reserve(verdicts.size());
  for (const Verdict& verdict : verdicts) descriptions.emplace_back(verdict, census, suspects.holders, processes);
  INGLE_TRY(add_snapshots(descriptions, suspects));
  for (Description& description : descriptions) {
    const double rank = rank_of(description.verdict());
    Leak leak = std::move(description).take();
    leak.service = suspects.service;
    leak.type = suspects.type;
    add_leak(leaks_, rank, std::move(leak));
  }
  return {};
}

// That of the service and type that has the most.
void Search::note_history(const Census& census) {
  LeakHistory history = history_of(census);
  if (std::pair(history.enough, history.have) >= std::pair(history_.enough, history_.have))
    history_ = std::move(history);
}

void Search::finish(LeakReport& report) && {
  std::stable_sort(leaks_.begin(), leaks_.end(), [](const auto& a, const auto& b) {
    return std::pair(a.second.active, a.first) > std::pair(b.second.active, b.first);
  });
  for (auto& entry : leaks_) report.leaks.push_back(std::move(entry.second));
  if (!history_.enough && history_.message.empty()) {
    history_.need = origin_ == Origin::kStore ? kWarmUp : 0;
    history_.message = fmt::format(
        "too little history: finding a leak needs at least {} heap or goroutine profiles of one process{}, and has "
        "none",
        Rules{origin_}.fewest_snapshots(), origin_ == Origin::kStore ? " over " + rounded(kWarmUp) : "");
  }
  report.history = std::move(history_);
}

}  // namespace ingle::leaks
