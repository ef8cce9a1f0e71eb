// How a Query finds its profiles.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "query/in_matches.h"
#include "query/query.h"

namespace ingle {
namespace {

// To go after the warning of an empty selection, if the selector names a service that the tenant does not have.
Result<std::string> advice_on_service(CatalogReader& catalog, const Selection& selection) {
  const std::string_view wanted = selection.selector.service();
  if (wanted.empty()) return "";
  INGLE_ASSIGN(const std::vector<TreeRow> own, catalog.trees({selection.tenant, std::string(wanted)}));
  if (!own.empty()) return "";
  INGLE_ASSIGN(const std::vector<TreeRow> all, catalog.trees({selection.tenant, ""}));
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const TreeRow& row : all) names.push_back(row.service.name);
  const auto guess = closest_word(wanted, names);
  return fmt::format("; there is no service {}{}", in_quotes(wanted),
                     guess ? fmt::format("; did you mean {}?", printable(*guess)) : "");
}

}  // namespace

Result<PinRow> find_pin(CatalogReader& catalog, std::string_view tenant, std::string_view name) {
  INGLE_ASSIGN(const std::vector<PinRow> pins, catalog.pins(tenant));
  std::vector<std::string> names;
  for (const PinRow& pin : pins) {
    if (pin.name == name) return pin;
    names.push_back(pin.name);
  }
  const auto guess = closest_word(name, names);
  return fail(Fault::kUsage, fmt::format("there is no pin {}{}", in_quotes(name),
                                         guess ? fmt::format("; did you mean {}?", *guess) : ""));
}

Result<Query> Query::begin(Store& store, const Selection& selection, Deadline deadline) {
  INGLE_ASSIGN(Snapshot snapshot, store.read());
  Query query(store, std::move(snapshot), selection, std::move(deadline));
  INGLE_ASSIGN(const PinId pin, query.settle_range());
  INGLE_TRY(query.find_parts(pin));
  // The last snapshot of a process that has died is found however long ago that was.
  if (query.types_.empty() && selection.at && !selection.from && pin == kNoPin) {
    query.range_.from = 0;
    INGLE_TRY(query.find_parts(pin));
  }
  if (selection.profile) INGLE_TRY(query.pick_profile());
  INGLE_TRY(query.settle_type());
  if (selection.at) INGLE_TRY(query.pick_moment(*selection.at));
  return query;
}

Result<Query> Query::of_parts(Store& store, Snapshot snapshot, std::vector<Part> parts) {
  Query query(store, std::move(snapshot), {}, {});
  query.range_ = {0, kMaxTime};
  query.parts_ = std::move(parts);
  INGLE_TRY(query.match_parts());
  return query;
}

Result<PinId> Query::settle_range() {
  const bool at_a_time = selection_.at && selection_.at->which == Moment::kTime;
  range_.to = selection_.to.value_or(at_a_time ? selection_.at->time + 1 : store_->now());
  range_.from = selection_.from.value_or(range_.to - kHour);
  PinRow pin;
  if (!selection_.pin.empty()) {
    INGLE_ASSIGN(pin, find_pin(snapshot_.catalog(), selection_.tenant, selection_.pin));
    INGLE_ASSIGN(const Selector pinned, Selector::parse(pin.selector));
    std::vector<LabelMatcher>& matchers = selection_.selector.matchers;
    matchers.insert(matchers.end(), pinned.matchers.begin(), pinned.matchers.end());
    range_ = {selection_.from.value_or(pin.range.from), selection_.to.value_or(pin.range.to)};
  }
  if (selection_.profile) range_ = {selection_.profile->start, selection_.profile->start + 1};
  if (selection_.selector.matchers.size() > Selector::kMaxMatchers)
    return fail(Fault::kUsage, fmt::format("a selection may have {} matchers at most", Selector::kMaxMatchers));
  if (range_.from <= range_.to) return pin.id;
  return fail(Fault::kUsage,
              fmt::format("from ({}) is after to ({})", format_time(range_.from), format_time(range_.to)));
}

Status Query::find_parts(PinId pin) {
  const ServiceKey service{selection_.tenant, std::string(selection_.selector.service())};
  INGLE_ASSIGN(Parts parts, snapshot_.parts(service, range_, selection_.profile ? std::nullopt : std::optional(pin)));
  parts_ = std::move(parts.list);
  damage_ = std::move(parts.damage);
  return match_parts();
}

Status Query::match_parts() {
  INGLE_ASSIGN(matches_, match(parts_, selection_.selector, range_));
  note_types();
  return {};
}

Result<Matches> Query::match_scrapes() const {
  INGLE_ASSIGN(Matches scrapes, ingle::match_scrapes(parts_, selection_.selector, range_, matches_));
  if (!selection_.profile) return scrapes;
  // A single profile is looked for in the pins too, which hold copies.
  const auto pin_of = [&](const Slice& slice) {
    return parts_[slice.part].pack ? parts_[slice.part].pack->pin : kNoPin;
  };
  std::erase_if(scrapes.slices, [&](const Slice& slice) {
    return matches_.slices.empty() || pin_of(slice) != pin_of(matches_.slices[0]) ||
           scrapes.processes[slice.process].hash() != selection_.profile->process;
  });
  return scrapes;
}

Status Query::keep_only(const std::vector<Pick>& picks) {
  picked_.emplace();
  matches_.slices.clear();
  for (const Pick& pick : picks) {
    Slice& slice = matches_.slices.emplace_back(pick.slice);
    slice.digests = matches_.own_digests.get();
    slice.digest_index = static_cast<uint32_t>(slice.digests->size());
    const ProfileRow row{.timing = pick.timing, .requests = pick.requests, .totals = pick.totals};
    INGLE_TRY(matches_.own_digests->add({&row, 1}, *matches_.shapes[slice.shape]));
    picked_->insert({{slice.part, slice.span}, {pick.timing.start, pick.body_hash}});
  }
  std::sort(matches_.slices.begin(), matches_.slices.end(),
            [](const Slice& a, const Slice& b) { return a.part < b.part; });
  note_types();
  return {};
}

void Query::note_types() {
  std::vector<const Shape*> used = shapes_in_use(matches_);
  std::sort(used.begin(), used.end(), [](const Shape* a, const Shape* b) { return *a < *b; });
  types_ = profile_types(used);
}

// Pins hold copies, so it may be found more than once.
Status Query::pick_profile() {
  const ProfileId& id = *selection_.profile;
  std::vector<Pick> picks;
  for (const ProfileType& type : types_) {
    INGLE_TRY(list_profiles(type, [&](const Slice& slice, const ProfileRow& row) {
      const MatchedProcess& process = matches_.processes[slice.process];
      if (picks.empty() && row.body_hash == id.body_hash && process.hash() == id.process) {
        picks.push_back(Pick::of(slice, row));
      }
      return Status();
    }));
  }
  if (picks.empty() && damage_.empty())
    return fail(Fault::kUsage, "there is no profile " + id.text() + "; it may have expired");
  if (!picks.empty()) range_.to = picks[0].timing.end();
  return keep_only(picks);
}

Status Query::pick_moment(const Moment& moment) {
  if (type_.sample_type.kind != Kind::kGauge && !type_.profile_name.empty()) {
    return fail(Fault::kUsage,
                fmt::format("at picks a snapshot of a gauge, such as inuse_space, and {} adds up over time",
                            in_quotes(type_.sample_type.name)));
  }
  const std::vector<std::optional<size_t>> columns = columns_of(type_);
  std::map<uint32_t, std::pair<std::tuple<double, Nanos, uint64_t>, Pick>> best;  // By process.
  INGLE_TRY(list_profiles(type_, [&](const Slice& slice, const ProfileRow& row) {
    if (moment.which == Moment::kTime && row.timing.start > moment.time) return Status();
    const std::tuple rank(moment.which == Moment::kPeak ? as_double(total_in(row, *columns[slice.shape])) : 0,
                          row.timing.start, row.body_hash);
    const auto [entry, is_new] = best.try_emplace(slice.process);
    if (is_new || rank > entry->second.first) entry->second = {rank, Pick::of(slice, row)};
    return Status();
  }));

  std::vector<Pick> picks;
  picks.reserve(best.size());
  for (auto& [process, entry] : best) picks.push_back(std::move(entry.second));
  const auto had_ended = [&](const Pick& pick) {
    return moment.time - pick.timing.end() > std::max(pick.timing.interval, kShortestGap);
  };
  if (moment.which == Moment::kTime && !picks.empty()) {
    if (std::all_of(picks.begin(), picks.end(), had_ended)) {
      warnings_.push_back("no process has a snapshot at " + format_time(moment.time) +
                          ", so the last ones before it are shown");
    } else {
      std::erase_if(picks, had_ended);
    }
  }
  if (range_.from == 0) {
    range_.from = range_.to - kHour;
    for (const Pick& pick : picks) range_.from = std::min(range_.from, pick.timing.start);
  }
  return keep_only(picks);
}

Status Query::settle_type() {
  const std::string& spelling = selection_.type;
  std::vector<ProfileType> choices = types_;
  if (spelling.empty() && selection_.at) {
    std::erase_if(choices, [](const ProfileType& type) { return type.sample_type.kind != Kind::kGauge; });
    std::stable_partition(choices.begin(), choices.end(),
                          [](const ProfileType& type) { return type.profile_name == "memory"; });
  }
  INGLE_ASSIGN(const std::optional<ProfileType> found, find_type(spelling, choices.empty() ? types_ : choices));
  type_ = found.value_or(ProfileType{.sample_type = {.name = spelling, .kind = usual_kind(spelling)}});
  if (types_.empty()) {
    INGLE_ASSIGN(const std::string advice, advice_on_service(snapshot_.catalog(), selection_));
    empty_warning_ = fmt::format("no profiles match the selector from {} to {}{}", format_time(range_.from),
                                 format_time(range_.to), advice);
  } else if (!found) {
    std::vector<std::string> names;
    for (const ProfileType& type : types_) names.push_back(printable(short_name(type, types_)));
    const auto guess = closest_word(spelling, names);
    warnings_.push_back(fmt::format("the selection has no type {}{}; it has {}", in_quotes(spelling),
                                    guess ? fmt::format(" (did you mean {}?)", *guess) : "", join(names, ", ")));
  }
  return {};
}

}  // namespace ingle
