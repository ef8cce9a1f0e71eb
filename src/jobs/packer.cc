#include "jobs/packer.h"

#include <algorithm>

#include "store/packing.h"

namespace ingle {
namespace {

// A profile arrives some time after it starts.
constexpr Nanos kWaitAfterHour = kMinute;

// While late uploads keep coming, they wait this many rounds for company.
constexpr int kMostRoundsOfWaiting = 30;

constexpr size_t kPacksWorthMerging = 8;  // While more are expected.
constexpr size_t kMostPacksInMerge = 64;
constexpr uint64_t kMostProfilesInPack = 1'000'000;

// The smallest packs, up to where the next would be out of proportion to them. That bounds how often a profile is
// copied: a late upload does not cause a whole day to be written again.
std::vector<PackRow> choose_merge(std::vector<PackRow> packs, bool more_expected) {
  std::sort(packs.begin(), packs.end(), [](const PackRow& a, const PackRow& b) { return a.bytes < b.bytes; });
  const uint64_t proportion = more_expected ? 1 : 8;
  size_t count = 0;
  PackRow sum;
  for (size_t i = 0;
       i < std::min(packs.size(), kMostPacksInMerge) && sum.profiles + packs[i].profiles <= kMostProfilesInPack; ++i) {
    if (packs[i].bytes <= proportion * sum.bytes) count = i + 1;
    sum.bytes += packs[i].bytes;
    sum.profiles += packs[i].profiles;
  }
  packs.resize(count >= (more_expected ? kPacksWorthMerging : 2) ? count : 0);
  return packs;
}

void keep_first_failure(Status& first, Status next) {
  if (first && !next) first = std::move(next);
}

}  // namespace

Result<TreeRow> find_trees(const Result<std::vector<TreeRow>>& all, TreeId lines) {
  if (!all) return Failure(all.error());
  for (const TreeRow& trees : *all) {
    if (trees.ids.lines == lines) return trees;
  }
  return damaged("the list of trees in the catalog");
}

// The starts of the profiles that may stay in the head: those of this hour, if they have not expired.
TimeRange Packer::open_starts() const {
  const Nanos now = store_.now();
  return {std::max(round_down(now - kWaitAfterHour, kHour), now - store_.settings().retention), now + kHour};
}

// A pack expires whole, so with a short retention it holds less than a day.
Nanos Packer::pack_length() const { return store_.settings().retention >= 4 * kDay ? kDay : kHour; }

Result<Packer::Outcome> Packer::run(PackList& packs, bool eager, Deadline& deadline) {
  Outcome outcome;
  std::set<TreeId> busy;  // The trees that more packs of past days are expected for.
  Status status = pack_due(eager, deadline, outcome, busy);
  keep_first_failure(status, merge_due(packs, busy, deadline, outcome));
  INGLE_TRY(status);
  return outcome;
}

Status Packer::pack_due(bool eager, Deadline& deadline, Outcome& outcome, std::set<TreeId>& busy) {
  const TimeRange open = open_starts();
  INGLE_ASSIGN(const std::vector<HeadCount> counts,
               store_.catalog().ask([&](CatalogReader& reader) { return reader.count_head(open); }));
  std::map<TreeId, Backlog> backlogs;
  Status status;
  for (const HeadCount& count : counts) {
    outcome.head_profiles += count.profiles;
    const bool full = count.profiles >= store_.settings().head_profiles;
    if (count.outside == 0 && !full) continue;
    const Backlog before = backlogs_[count.lines];
    const bool paused = eager || count.outside == before.profiles;
    if (!paused) busy.insert(count.lines);
    if (full || paused || before.rounds >= kMostRoundsOfWaiting) {
      keep_first_failure(status, pack_head(count.lines, full ? TimeRange() : open, deadline));
      outcome.changed = true;
    } else {
      backlogs[count.lines] = {count.outside, before.rounds + 1};
    }
  }
  backlogs_ = std::move(backlogs);
  outcome.pending = !busy.empty();
  return status;
}

Result<Packer::Outcome> Packer::survey() {
  INGLE_ASSIGN(const std::vector<HeadCount> counts,
               store_.catalog().ask([&](CatalogReader& reader) { return reader.count_head(open_starts()); }));
  Outcome outcome;
  for (const HeadCount& count : counts) {
    outcome.head_profiles += count.profiles;
    outcome.pending |= count.outside != 0 || count.profiles >= store_.settings().head_profiles;
  }
  return outcome;
}

Status Packer::empty_head(Deadline& deadline) {
  INGLE_ASSIGN(const std::vector<HeadCount> counts,
               store_.catalog().ask([&](CatalogReader& reader) { return reader.count_head({}); }));
  for (const HeadCount& count : counts) INGLE_TRY(pack_head(count.lines, {}, deadline));
  return {};
}

// Packs all that does not start in `open`.
Status Packer::pack_head(TreeId lines, TimeRange open, Deadline& deadline) {
  constexpr TimeRange kAlways{0, kMaxTime};
  INGLE_ASSIGN(Snapshot snapshot, store_.read());
  INGLE_ASSIGN(const TreeRow trees, find_trees(snapshot.catalog().trees({}), lines));
  INGLE_ASSIGN(const Part head, head_part(snapshot.catalog(), trees, kAlways));
  std::map<Nanos, std::vector<uint32_t>> by_time;
  for (uint32_t span = 0; span < head.index->spans.size(); ++span) {
    const Nanos start = head.index->digests[span].first_start;
    if (!open.holds(start)) by_time[round_down(start, pack_length())].push_back(span);
  }
  for (auto& [time, spans] : by_time) {
    const PartChoice choice{&head, std::move(spans)};
    INGLE_ASSIGN(const PackRow pack,
                 write_pack(store_.shelf(), snapshot, {&choice, 1}, kAlways, store_.settings(), deadline));
    const auto change = [&](CatalogWriter& writer) -> Status {
      std::vector<int64_t> ids;
      for (const uint32_t span : choice.spans) ids.push_back(head_id_of(head.index->spans[span]));
      INGLE_TRY(writer.check_era(snapshot.catalog().era()));
      INGLE_TRY(writer.remove_from_head(ids));
      return writer.add_pack(pack);
    };
    INGLE_TRY(store_.change(change));
  }
  return {};
}

Status Packer::merge_due(PackList& list, const std::set<TreeId>& busy, Deadline& deadline, Outcome& outcome) {
  INGLE_ASSIGN(const std::span<const PackRow> packs, list.all());
  std::map<std::pair<TreeId, Nanos>, std::vector<PackRow>> by_time;
  for (const PackRow& pack : packs) {
    if (pack.pin == kNoPin && !store_.damage().find(pack.name))
      by_time[{pack.lines, round_down(pack.first_start, pack_length())}].push_back(pack);
  }
  Status status;
  for (const auto& [key, candidates] : by_time) {
    const bool more_expected = busy.contains(key.first) || key.second + pack_length() > open_starts().from;
    const std::vector<PackRow> chosen = choose_merge(candidates, more_expected);
    if (chosen.empty()) continue;
    keep_first_failure(status, merge(chosen, deadline));
    outcome.changed = true;
  }
  return status;
}

Status Packer::merge(const std::vector<PackRow>& packs, Deadline& deadline) {
  INGLE_ASSIGN(Snapshot snapshot, store_.read());
  INGLE_ASSIGN(const TreeRow trees, find_trees(snapshot.catalog().trees({}), packs[0].lines));
  INGLE_TRY(snapshot.keep_only_trees({trees.ids.lines, trees.ids.functions}));
  std::vector<Part> parts(packs.size());
  std::vector<PartChoice> choices;
  for (size_t i = 0; i < packs.size(); ++i) {
    INGLE_ASSIGN(parts[i], snapshot.pack_part(trees, packs[i]));
    choices.push_back(PartChoice::all_of(parts[i]));
  }
  INGLE_ASSIGN(const PackRow merged,
               write_pack(store_.shelf(), snapshot, choices, {0, kMaxTime}, store_.settings(), deadline));
  return store_.change([&](CatalogWriter& writer) -> Status {
    for (const PackRow& pack : packs) INGLE_TRY(writer.remove_pack(pack.name));
    return writer.add_pack(merged);
  });
}

}  // namespace ingle
