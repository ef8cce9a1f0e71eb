#include "query/archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/time_ranges.h"
#include "analysis/top.h"
#include "base/block.h"
#include "base/number_bytes.h"
#include "profile/model_bytes.h"
#include "query/merge.h"
#include "store/checksum.h"

namespace ingle {
namespace {

struct ArchivedType {
  ProfileType type;
  TimeRange time;
  uint64_t profiles = 0;
  Number total;
  double level = 0;
  std::map<std::string, Number, std::less<>> categories;
  std::vector<FunctionCost> functions;
};

Result<ArchivedType> summarize_type(Query& query, const ProfileType& type) {
  query.choose_type(type);
  INGLE_ASSIGN(const Merged merged, merge(query, {.may_overdraw = true}));
  const Summary& summary = merged.summary;
  INGLE_ASSIGN(const History history, query.history(type));
  ArchivedType out{type, {}, summary.profiles, summary.total, mean_level(history)};
  INGLE_ASSIGN(out.time, query.extent(type));
  out.functions = top_functions(merged.profile, merged.column(), {}).functions;
  for (const Category& category : all_categories()) {
    INGLE_ASSIGN(const Subject subject, Subject::of_category(category.name));
    const std::vector<uint8_t> chosen = subject.nodes_in(merged.profile.tree);
    Sum sum;
    const auto add = [&](const auto& values) {
      for (size_t row = 0; row < values.size(); ++row)
        sum.add(values[row], chosen[at(merged.profile.samples[row].node)]);
    };
    std::visit(add, merged.column().values);
    out.categories[std::string(category.name)] = sum.value();
  }
  return out;
}

void append_type(std::string& out, const ArchivedType& in, const std::map<std::string_view, uint64_t>& name_ids) {
  append_sized_bytes(out, in.type.profile_name);
  append_sample_type(out, in.type.sample_type);
  append_nanos(out, in.time.from);
  append_nanos(out, in.time.to);
  append_varint(out, in.profiles);
  append_number(out, in.total);
  append_double(out, in.level);
  append_varint(out, in.categories.size());
  for (const auto& [name, total] : in.categories) {
    append_sized_bytes(out, name);
    append_number(out, total);
  }
  append_varint(out, in.functions.size());
  for (const FunctionCost& function : in.functions) {
    append_varint(out, name_ids.at(function.name));
    append_number(out, function.self);
    append_number(out, function.total);
  }
}

// Only the functions that `wanted` is true of are kept.
Result<std::vector<ArchivedType>> decode_archive(std::string_view bytes,
                                                 const std::function<bool(std::string_view)>& wanted) {
  std::string buffer;
  Cursor block(without_checksum(bytes).value_or(""));
  Cursor in(read_block(block, buffer));
  std::vector<bool> is_wanted(in.count());
  for (auto&& name : is_wanted) name = wanted(in.sized_bytes());
  std::vector<ArchivedType> types(in.count());
  for (ArchivedType& out : types) {
    out = {{std::string(in.sized_bytes()), read_sample_type(in)},
           {read_nanos(in), read_nanos(in)},
           in.varint(),
           read_number(in),
           read_double(in)};
    for (size_t count = in.count(); count > 0; --count) {
      const std::string name(in.sized_bytes());
      out.categories[name] = read_number(in);
    }
    for (size_t count = in.count(); count > 0; --count) {
      const uint64_t name = in.varint_below(is_wanted.size());
      const FunctionCost cost{"", read_number(in), read_number(in)};
      if (!in.failed() && is_wanted[name]) out.functions.push_back(cost);
    }
  }
  if (block.failed() || in.failed() || !in.at_end()) return damaged("a day of the archive in the catalog");
  return types;
}

// Functions that call each other would count twice in a sum of totals, so of several only a lower bound is known.
double matched_part(const ArchivedType& day, const Subject& subject, bool& is_bound) {
  if (!subject.functions) return as_double(day.total);
  if (const auto category = day.categories.find(subject.category); category != day.categories.end())
    return as_double(category->second);
  double self = 0;
  double largest = 0;
  for (const FunctionCost& function : day.functions) {
    self += as_double(function.self);
    if (std::abs(as_double(function.total)) > std::abs(largest)) largest = as_double(function.total);
  }
  is_bound |= !subject.self && day.functions.size() > 1;
  return subject.self || std::abs(self) > std::abs(largest) ? self : largest;
}

bool is_for_whole_services(const Selection& selection, const Topic& topic, std::string_view group_by) {
  const auto& matchers = selection.selector.matchers;
  return group_by.empty() && !topic.filter.focus && !topic.filter.ignore &&
         (topic.subject.category.empty() || !topic.subject.self) &&
         std::all_of(matchers.begin(), matchers.end(),
                     [](const LabelMatcher& m) { return m.name == kServiceLabel || m.name == kProfileNameLabel; });
}

bool matches(const Selector& selector, std::string_view label, std::string_view value) {
  return std::all_of(selector.matchers.begin(), selector.matchers.end(),
                     [&](const LabelMatcher& m) { return m.name != label || m.matches(value); });
}

using Days = std::vector<std::pair<Nanos, ArchivedType>>;

Result<Days> load_days(Query& query, const Subject& subject) {
  const Selection& selection = query.selection();
  std::unordered_map<std::string, bool> verdicts;
  const auto wanted = [&](std::string_view name) {
    if (!subject.functions || !subject.category.empty()) return false;
    const auto [entry, is_new] = verdicts.try_emplace(std::string(name));
    if (is_new) entry->second = subject.functions->matches(name);
    return entry->second;
  };
  Days days;
  const ServiceKey service{selection.tenant, std::string(selection.selector.service())};
  INGLE_TRY(query.snapshot().catalog().scan_archive(service, query.range(), [&](const ArchiveRow& row) -> Status {
    if (!matches(selection.selector, kServiceLabel, row.service.name)) return {};
    INGLE_ASSIGN(std::vector<ArchivedType> types, decode_archive(row.content, wanted));
    for (ArchivedType& type : types) {
      if (matches(selection.selector, kProfileNameLabel, type.type.profile_name))
        days.emplace_back(row.day, std::move(type));
    }
    return query.deadline().check();
  }));
  return days;
}

// The query's own, unless it has no stored profiles to take one from.
Result<std::optional<ProfileType>> type_among(const Days& days, const Query& query) {
  if (!query.type().profile_name.empty()) return query.type();
  std::vector<ProfileType> types;
  for (const auto& [day, archived] : days) {
    if (std::find(types.begin(), types.end(), archived.type) == types.end()) types.push_back(archived.type);
  }
  return find_type(query.selection().type, types);
}

}  // namespace

Result<std::string> encode_archive(Query& query) {
  if (query.types().empty()) return std::string();
  std::vector<ArchivedType> types;
  std::map<std::string_view, uint64_t> name_ids;
  for (const ProfileType& type : query.types()) {
    INGLE_ASSIGN(types.emplace_back(), summarize_type(query, type));
  }
  for (ArchivedType& type : types) {
    std::sort(type.functions.begin(), type.functions.end(),
              [](const auto& a, const auto& b) { return a.name < b.name; });
    for (const FunctionCost& function : type.functions) name_ids[function.name];
  }
  std::string content;
  append_varint(content, name_ids.size());
  uint64_t next_id = 0;
  for (auto& [name, id] : name_ids) {
    append_sized_bytes(content, name);
    id = next_id++;
  }
  append_varint(content, types.size());
  for (const ArchivedType& type : types) append_type(content, type, name_ids);
  std::string bytes;
  append_block(bytes, content);
  append_checksum(bytes);
  return bytes;
}

Result<ArchivedDays> read_archive(Query& query, const Topic& topic, std::string_view group_by) {
  ArchivedDays out{.has_shares = !topic.is_everything()};
  if (!query.selection().pin.empty() || query.selection().profile) return out;
  INGLE_ASSIGN(const Days days, load_days(query, topic.subject));
  if (days.empty()) return out;
  if (!is_for_whole_services(query.selection(), topic, group_by)) {
    out.warnings.push_back(
        fmt::format("up to {} only the daily values of whole services are kept, which this view cannot use",
                    format_time(days.back().first).substr(0, 10)));
    return out;
  }
  INGLE_ASSIGN(const std::optional<ProfileType> type, type_among(days, query));
  bool is_bound = false;
  for (const auto& [day, archived] : days) {
    if (archived.type != type) continue;
    const double total = as_double(archived.total);
    out.days.push_back({day, archived.time, archived.level,
                        total == 0 ? 0 : archived.level * matched_part(archived, topic.subject, is_bound) / total});
    out.type = type->sample_type;
  }
  if (is_bound)
    out.warnings.emplace_back("several functions match, so the points from the daily archive are lower bounds");
  return out;
}

void add_archived_days(const ArchivedDays& archived, TimeRange stored, Summary& summary, Timeline& timeline) {
  if (!archived.days.empty() && summary.profiles == 0) summary.type = *archived.type;
  summary.warnings.insert(summary.warnings.end(), archived.warnings.begin(), archived.warnings.end());
  if (archived.days.empty()) return;

  struct Stretch {
    std::vector<TimeRange> times;
    double whole = 0;  // These two are heights times seconds.
    double matched = 0;
  };
  std::map<Nanos, Stretch> steps;
  const auto add = [&](Nanos start, TimeRange time, double whole, double matched) {
    steps[start].times.push_back(time);
    steps[start].whole += whole * to_seconds(time.length());
    steps[start].matched += matched * to_seconds(time.length());
  };
  for (const ArchivedDay& day : archived.days)
    add(round_down(day.day, timeline.step), day.time, day.whole, day.matched);
  if (timeline.lines.empty()) timeline.lines.emplace_back();
  std::vector<Timeline::Point>& points = timeline.lines[0].points;
  for (const Timeline::Point& point : points) {
    if (!steps.contains(point.time)) continue;
    const TimeRange time{std::max(point.time, stored.from), std::min(point.time + timeline.step, stored.to)};
    add(point.time, time, point.share.value_or(0) != 0 ? point.value / *point.share : point.value, point.value);
  }
  std::erase_if(points, [&](const Timeline::Point& point) { return steps.contains(point.time); });
  for (const auto& [start, step] : steps) {
    points.push_back({start, step.matched / to_seconds(total_length(merged_ranges(step.times)))});
    if (archived.has_shares) points.back().share = step.whole == 0 ? 0 : step.matched / step.whole;
  }
  std::sort(points.begin(), points.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
  timeline.archived_until = archived.days.back().day + kDay;
}

}  // namespace ingle
