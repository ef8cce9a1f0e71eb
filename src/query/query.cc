#include "query/query.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

// One tree is shared as it is. Several, as of several services, are copied into a new one.
Result<Profile> combine(std::map<TreeId, Accumulator> parts, const std::vector<SampleType>& types,
                        const std::vector<int64_t>& divisors) {
  if (parts.size() == 1) return std::move(parts.begin()->second).finish(types, divisors);
  ProfileBuilder all;
  for (const SampleType& type : types) all.samples().add_column(type, 0);
  for (auto& [tree, part] : parts) INGLE_TRY(all.add(std::move(part).finish(types, divisors)));
  return std::move(all).finish();
}

}  // namespace

Result<Query> Query::begin(Store& store, const Selection& selection) {
  INGLE_ASSIGN(Snapshot snapshot, store.read());
  Query query(std::move(snapshot), selection.range);
  INGLE_ASSIGN(query.series_,
               query.snapshot_.list_series(selection.tenant, selection.selector.service(), selection.range));
  std::erase_if(query.series_, [&](const Series& one) { return !selection.selector.matches(one.labels, one.name); });
  std::sort(query.series_.begin(), query.series_.end(), [](const Series& a, const Series& b) { return a.id < b.id; });
  query.types_ = profile_types(query.series_);
  INGLE_TRY(query.choose_type(selection.type));
  return query;
}

Result<std::vector<TypeTotal>> Query::type_totals() {
  std::vector<TypeTotal> totals;
  for (const ProfileType& type : types_) {
    INGLE_ASSIGN(const History history, history_of(type));
    totals.push_back({type.sample_type, summarize(history).total});
    totals.back().type.name = short_name(type, types_);
  }
  return totals;
}

Result<Summary> Query::summary() {
  INGLE_ASSIGN(const History history, history_of(type_));
  Summary summary = summarize(history);
  summary.type = type_.sample_type;
  summary.type.name = short_name(type_, types_);
  summary.warnings = warnings_;
  return summary;
}

Result<Profile> Query::merge_whole() {
  std::vector<ProfileType> types = types_;
  std::erase_if(types, [&](const ProfileType& type) { return type.profile_name != type_.profile_name; });
  if (types.empty()) types.push_back(type_);
  INGLE_ASSIGN(Profile profile, merge(types, {Detail::kLines, true}));
  profile.metadata.default_type =
      profile.columns[std::find(types.begin(), types.end(), type_) - types.begin()].type.name;
  return profile;
}

Status Query::choose_type(const std::string& spelling) {
  INGLE_ASSIGN(const std::optional<ProfileType> found, find_type(spelling, types_));
  type_ = found.value_or(ProfileType{.sample_type = {.name = spelling, .kind = usual_kind(spelling)}});
  if (types_.empty()) {
    warnings_.push_back(
        fmt::format("no profiles match the selector from {} to {}", format_time(range_.from), format_time(range_.to)));
  } else if (!found) {
    std::vector<std::string> names;
    for (const ProfileType& type : types_) names.push_back(printable(short_name(type, types_)));
    warnings_.push_back(fmt::format("the selection has no type {}; it has {}", in_quotes(spelling), join(names, ", ")));
  }
  return {};
}

std::vector<SeriesId> Query::series_named(const std::string& profile_name) const {
  std::vector<SeriesId> ids;
  for (const Series& one : series_) {
    if (one.name == profile_name) ids.push_back(one.id);
  }
  return ids;
}

const Series& Query::series(SeriesId id) const {
  return *std::partition_point(series_.begin(), series_.end(), [&](const Series& one) { return one.id < id; });
}

Status Query::load_totals(const std::string& profile_name) {
  const std::vector<SeriesId> ids = series_named(profile_name);
  if (ids.empty() || totals_.contains(ids[0])) return {};
  return snapshot_.catalog().scan(ids, range_, CatalogReader::Parts::kTotals, [&](const ProfileRow& row) -> Status {
    if (!row.timing.is_valid()) return damaged("the time of a profile");
    Totals& totals = totals_[row.series];
    totals.timings.push_back(row.timing);
    return decode_totals(row.totals, series(row.series).types.size(), totals.values);
  });
}

Result<History> Query::history_of(const ProfileType& type) {
  INGLE_TRY(load_totals(type.profile_name));
  std::map<Labels, std::vector<Reading>> processes;
  for (const auto& [id, totals] : totals_) {
    const Series& one = series(id);
    const auto column = type.column_in(one);
    if (!column) continue;
    std::vector<Reading>& readings = processes[one.labels];
    for (size_t i = 0; i < totals.timings.size(); ++i) {
      readings.push_back({totals.timings[i], totals.values[i * one.types.size() + *column]});
    }
  }
  History history{type.sample_type.kind, range_};
  for (auto& [labels, readings] : processes) history.processes.push_back({labels, std::move(readings)});
  return history;
}

Result<Profile> Query::merge(const std::vector<ProfileType>& types, MergeOptions options) {
  std::vector<SampleType> sample_types;
  std::vector<int64_t> divisors;
  std::vector<History> histories(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    INGLE_ASSIGN(histories[i], history_of(types[i]));
    sample_types.push_back(types[i].sample_type);
    divisors.push_back(divisor_of(histories[i]));
  }
  INGLE_ASSIGN(auto parts, accumulate(types, options));
  INGLE_ASSIGN(Profile profile, combine(std::move(parts), sample_types, divisors));

  for (size_t i = 0; i < types.size(); ++i) profile.columns[i].profiles = summarize(histories[i]).profiles;
  const std::vector<SeriesId> ids = series_named(type_.profile_name);
  if (!ids.empty()) profile.metadata.period = series(ids.back()).period;
  const TimeRange time = extent(histories[0]);
  profile.metadata.time = time.from;
  profile.metadata.duration = time.length();
  return profile;
}

// `types` are all of one kind of profile.
Result<std::map<TreeId, Accumulator>> Query::accumulate(const std::vector<ProfileType>& types, MergeOptions options) {
  std::map<TreeId, Accumulator> parts;
  std::vector<Accumulator::Source> sources;
  const auto add = [&](const ProfileRow& row) -> Status {
    sources.clear();
    for (size_t target = 0; target < types.size(); ++target) {
      const auto column = types[target].column_in(series(row.series));
      if (column) sources.push_back({target, *column, weight_of(types[target].sample_type.kind, row.timing)});
    }
    if (sources.empty()) return {};
    if (!parts.contains(row.trees.lines)) {
      INGLE_ASSIGN(StoredTrees trees, snapshot_.trees(row.trees));
      parts.try_emplace(row.trees.lines, std::move(trees), options, types.size());
    }
    return parts.at(row.trees.lines).add(row.vector, sources);
  };
  INGLE_TRY(snapshot_.catalog().scan(series_named(types[0].profile_name), range_,
                                     CatalogReader::Parts::kTotalsAndVector, add));
  return parts;
}

}  // namespace ingle
