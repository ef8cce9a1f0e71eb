// What a Query knows from digests and listings, without reading a vector.
#include "query/query.h"

#include <algorithm>

#include "analysis/time_ranges.h"
#include "query/low_average.h"
#include "query/readings.h"

namespace ingle {

Period Query::period() const {
  const std::vector<std::optional<size_t>> columns = columns_of(type_);
  const Slice* newest = nullptr;
  for (const Slice& slice : matches_.slices) {
    if (columns[slice.shape] && (newest == nullptr || slice.digest().last_start > newest->digest().last_start))
      newest = &slice;
  }
  return newest != nullptr ? matches_.shapes[newest->shape]->period : Period();
}

bool Query::picks_samples() const {
  return std::any_of(matches_.processes.begin(), matches_.processes.end(),
                     [](const MatchedProcess& p) { return p.sample_matchers != 0; });
}

std::vector<std::optional<size_t>> Query::columns_of(const ProfileType& type) const {
  std::vector<std::optional<size_t>> columns;
  columns.reserve(matches_.shapes.size());
  for (const Shape* shape : matches_.shapes) columns.push_back(type.column_in(*shape));
  return columns;
}

bool Query::is_picked(uint32_t part, uint32_t span, const ProfileRow& profile) const {
  if (!picked_) return true;
  const auto [first, last] = picked_->equal_range({part, span});
  return std::any_of(first, last, [&](const auto& entry) {
    return entry.second == std::pair(profile.timing.start, profile.body_hash);
  });
}

Status Query::list_profiles(const ProfileType& type,
                            const std::function<Status(const Slice&, const ProfileRow&)>& visit) {
  const std::vector<std::optional<size_t>> columns = columns_of(type);
  RowReader reader(parts_, range_);
  for (const Slice& slice : matches_.slices) {
    if (columns[slice.shape]) reader.expect(slice);
  }
  for (const Slice& slice : matches_.slices) {
    if (!columns[slice.shape]) continue;
    INGLE_TRY(deadline_.check());
    INGLE_ASSIGN(const std::span<const ProfileRow> rows, reader.rows(slice));
    for (const ProfileRow& row : rows) {
      if (is_picked(slice.part, slice.span, row)) INGLE_TRY(visit(slice, row));
    }
  }
  return {};
}

Result<History> Query::history(const ProfileType& type, std::string_view group_by, Grain grain) {
  const Kind kind = type.sample_type.kind;
  const std::vector<std::optional<size_t>> columns = columns_of(type);
  std::vector<size_t> counts(matches_.processes.size());
  size_t count = 0;
  for (const Slice& slice : matches_.slices) {
    const size_t more = !columns[slice.shape] ? 0 : grain == Grain::kProfiles ? slice.digest().profiles : 1;
    counts[slice.process] += more;
    count += more;
  }
  MemoryLoan loan(store_->query_memory());
  INGLE_TRY(loan.grow_to(2 * count * sizeof(Reading)));

  std::vector<ProcessHistory> processes(counts.size());
  for (size_t i = 0; i < counts.size(); ++i) processes[i].readings.reserve(counts[i]);
  if (grain == Grain::kProfiles) {
    INGLE_TRY(list_profiles(type, [&](const Slice& slice, const ProfileRow& row) {
      processes[slice.process].readings.push_back(Reading::of(kind, row.timing, total_in(row, *columns[slice.shape])));
      return Status();
    }));
  }
  for (const Slice& slice : matches_.slices) {
    if (grain != Grain::kProfiles && columns[slice.shape])
      processes[slice.process].readings.push_back(reading_of(slice, kind, *columns[slice.shape]));
  }

  for (size_t i = 0; i < processes.size(); ++i) {
    put_in_order(processes[i].readings, grain != Grain::kProfiles);
    if (!group_by.empty()) processes[i].group = matches_.processes[i].value(group_by);
  }
  std::erase_if(processes, [](const ProcessHistory& process) { return process.readings.empty(); });
  History all{kind, range_, std::move(processes)};
  if (grain != Grain::kProfiles && !facts_.contains(type)) note_facts(type, all);
  return all;
}

void Query::note_facts(const ProfileType& type, const History& hours) {
  Facts& facts = facts_[type] = {summarize(hours), selection_.at ? 1 : divisor_of(hours), ingle::extent(hours)};
  if (hours.kind != Kind::kGauge) return;
  if (!selection_.at) {
    if (const auto warning = warning_of_low_average(hours, as_double(facts.summary.total)))
      facts.summary.warnings.push_back(*warning);
    return;
  }
  Sum total;
  for (const ProcessHistory& process : hours.processes)
    total.add(process.readings[0].amount.divided_by(process.readings[0].measured));
  facts.summary.total = total.value();
  facts.summary.coverage->snapshots = true;
}

Result<const Query::Facts*> Query::facts(const ProfileType& type) {
  if (!facts_.contains(type)) INGLE_TRY(history(type));
  return &facts_.at(type);
}

Result<TimeRange> Query::extent(const ProfileType& type) {
  INGLE_ASSIGN(const Facts* known, facts(type));
  return known->extent;
}

Result<int64_t> Query::divisor(const ProfileType& type) {
  if (type.sample_type.kind != Kind::kGauge) return 1;
  INGLE_ASSIGN(const Facts* known, facts(type));
  return known->divisor;
}

Result<Summary> Query::summary(const ProfileType& type) {
  INGLE_ASSIGN(const Facts* known, facts(type));
  Summary summary = known->summary;
  summary.type = type.sample_type;
  summary.type.name = short_name(type, types_);
  if (type != type_) return summary;
  if (!picked_) summary.coverage->gaps = gaps(type);
  summary.warnings.insert(summary.warnings.begin(), damage_.begin(), damage_.end());
  if (empty_warning_) summary.warnings.push_back(*empty_warning_);
  summary.warnings.insert(summary.warnings.end(), warnings_.begin(), warnings_.end());
  return summary;
}

std::vector<TimeRange> Query::gaps(const ProfileType& type) const {
  const std::vector<std::optional<size_t>> columns = columns_of(type);
  std::vector<TimeRange> runs;
  for (const Slice& slice : matches_.slices) {
    if (!columns[slice.shape]) continue;
    for (const TimeRange& run : slice.digests->runs(slice.digest())) runs.push_back(run);
  }
  return gaps_in(runs, range_, kShortestGap);
}

}  // namespace ingle
