#include "jobs/findings/agenda.h"

#include <algorithm>

namespace ingle {
namespace {

// A profile arrives some time after it starts. The packer waits as long.
constexpr Nanos kWaitAfterHour = kMinute;

// A back-fill has paused when it has been still for this many times as long as the last search took. So a dear search
// is not made again in each gap of a long one.
constexpr Nanos kPauseFactor = 50;
constexpr Nanos kShortestPause = 2 * kSecond;
constexpr Nanos kLongestPause = 20 * kSecond;

// Likewise between two searches of a service that sends as it runs.
constexpr Nanos kWaitFactor = 500;
constexpr Nanos kShortestWait = 30 * kSecond;

}  // namespace

Result<Survey> survey(CatalogReader& catalog, Nanos now) {
  const Nanos this_hour = round_down(now - kWaitAfterHour, kHour);
  INGLE_ASSIGN(const std::vector<TreeRow> trees, catalog.trees({}));
  INGLE_ASSIGN(const std::vector<PackRow> packs, catalog.all_packs());
  INGLE_ASSIGN(const std::vector<HeadCount> heads, catalog.count_head({this_hour, kMaxTime}));
  Survey services;
  std::map<TreeId, Holdings*> by_tree;
  for (const TreeRow& tree : trees) by_tree[tree.ids.lines] = &services[tree.service];
  const auto add = [&](TreeId lines, uint64_t all, uint64_t past, uint64_t past_pieces) {
    const auto entry = by_tree.find(lines);
    if (entry == by_tree.end()) return;
    entry->second->counts.all += all;
    entry->second->counts.past += past;
    entry->second->past_pieces += past_pieces;
  };
  for (const PackRow& pack : packs) {
    const bool is_past = pack.first_start < this_hour;
    if (pack.pin == kNoPin) add(pack.lines, pack.profiles, is_past ? pack.profiles : 0, is_past ? 1 : 0);
  }
  for (const HeadCount& head : heads) add(head.lines, head.profiles, head.outside, head.outside);
  return services;
}

Nanos Agenda::due_time(const Sighting& seen, const SearchRow* last, const WatchSettings& settings) {
  const Nanos cost = last != nullptr ? last->cost : 0;
  const Nanos pause = std::clamp(kPauseFactor * cost, kShortestPause, kLongestPause);
  const Nanos waiting_since = std::max(seen.filling_since, last != nullptr ? last->time : 0);
  const Nanos after_pause = std::min(seen.still_since + pause, waiting_since + settings.interval);
  if (last == nullptr || last->window != settings.window) return after_pause;
  const Nanos in_turn = last->time + std::min(std::max(kWaitFactor * cost, kShortestWait), settings.interval);
  if (last->counts.past == seen.holdings.counts.past) return in_turn;
  // The end of an hour changes the past too, as does a sender whose profiles are always late.
  return std::max(after_pause, last->error.empty() ? last->time + std::min(pause, settings.interval) : in_turn);
}

std::vector<Agenda::Entry> Agenda::update(const Survey& services, std::span<const SearchRow> searches,
                                          const WatchSettings& settings, Nanos now) {
  std::map<SearchKey, const SearchRow*> by_key;
  for (const SearchRow& search : searches) by_key[search.key] = &search;
  std::erase_if(sightings_, [&](const auto& entry) { return !services.contains(entry.first); });

  std::vector<Entry> entries;
  for (const auto& [service, holdings] : services) {
    Sighting& seen = sightings_.try_emplace(service, Sighting{holdings, now, now}).first->second;
    if (seen.holdings.counts.past != holdings.counts.past || seen.holdings.past_pieces != holdings.past_pieces) {
      if (now - seen.still_since > kLongestPause) seen.filling_since = now;
      seen.still_since = now;
    }
    seen.holdings = holdings;
    for (const FindingKind kind : kFindingKinds) {
      const SearchRow* last = by_key[{service, kind}];
      if (last != nullptr && last->error.empty() && last->counts.all == holdings.counts.all &&
          last->window == settings.window) {
        continue;
      }
      // A search that is dated in the future was made before the clock was set back.
      const bool is_ahead = last != nullptr && last->time > now + kLongestPause;
      entries.push_back({{service, kind}, holdings.counts, due_time(seen, is_ahead ? nullptr : last, settings)});
    }
  }
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.due < b.due; });
  return entries;
}

bool CpuAllowance::has_any(uint64_t percent, Nanos now) {
  const Nanos passed = std::clamp(now - std::exchange(counted_to_, now), Nanos{0}, kDay);
  saved_ = std::min(saved_ + passed * static_cast<Nanos>(percent) / 100, kMostSaved);
  return saved_ > 0;
}

}  // namespace ingle
