#include "query/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "query/archive.h"
#include "query/labels.h"
#include "query/part_timeline.h"
#include "query/readings.h"

namespace ingle {
namespace {

// As kMostTotalsByDefault, where each profile must be opened.
constexpr uint64_t kMostVectorsByDefault = 20'000;

Result<Nanos> choose_step(Query& query, const History& hours, bool reads_vectors) {
  INGLE_ASSIGN(const Summary summary, query.summary(query.type()));
  return step_to_draw(hours, summary.profiles > (reads_vectors ? kMostVectorsByDefault : kMostTotalsByDefault));
}

// A step that a line only reaches into, or is held over, has the shares of the one before.
void add_line(const Timeline::Line& whole, const ProcessTallies& group, const std::map<Nanos, Tally>& tallies,
              std::map<Nanos, std::pair<double, Tally>>& points) {
  for (const Timeline::Point& point : whole.points) {
    auto measured = group.whole.upper_bound(point.time);
    if (measured != group.whole.begin()) --measured;
    const auto found = tallies.find(measured->first);
    const Tally tally = found != tallies.end() ? found->second : Tally();
    auto& [value, sum] = points[point.time];
    value += point.value * ratio(tally.matched, measured->second);
    sum.matched.add(tally.matched);
    sum.selected.add(tally.selected);
  }
}

// Keeps the `count` of them that are largest in magnitude, in their order.
template <class Item, class Size>
size_t keep_largest(std::vector<Item>& items, size_t count, Size size_of) {
  if (count == 0 || items.size() <= count) return 0;
  std::vector<std::pair<double, size_t>> sizes;
  for (size_t i = 0; i < items.size(); ++i) sizes.emplace_back(-size_of(items[i]), i);
  std::sort(sizes.begin(), sizes.end());
  std::sort(sizes.begin(), sizes.begin() + static_cast<ptrdiff_t>(count),
            [](auto a, auto b) { return a.second < b.second; });
  std::vector<Item> kept;
  for (size_t i = 0; i < count; ++i) kept.push_back(std::move(items[sizes[i].second]));
  items = std::move(kept);
  return sizes.size() - count;
}

// The lines of the values with the most. Returns how many were left out.
size_t scale_lines(Timeline& timeline, const Tallies& tallies, const HistoryOptions& options) {
  std::map<std::string_view, double> sizes;
  for (const auto& [own, group] : tallies.groups) {
    for (const auto& [value, by_time] : group.values) {
      for (const auto& [time, tally] : by_time) sizes[value] += std::abs(tally.matched.rounded());
    }
  }
  std::vector<std::pair<std::string_view, double>> values(sizes.begin(), sizes.end());
  const size_t left_out = keep_largest(values, options.most_lines, [](const auto& entry) { return entry.second; });

  std::map<std::string_view, const Timeline::Line*> wholes;
  for (const Timeline::Line& line : timeline.lines) wholes[line.group] = &line;
  std::vector<Timeline::Line> lines;
  for (const auto& [value, size] : values) {
    std::map<Nanos, std::pair<double, Tally>> points;
    for (const std::string_view own : std::set<std::string_view>{value, ""}) {
      const auto group = tallies.groups.find(own);
      if (group == tallies.groups.end() || !group->second.values.contains(value)) continue;
      add_line(*wholes.at(own), group->second, group->second.values.find(value)->second, points);
    }
    Timeline::Line& line = lines.emplace_back(Timeline::Line{std::string(value)});
    for (const auto& [time, point] : points) {
      line.points.push_back({time, point.first});
      if (!options.topic.is_everything()) line.points.back().share = ratio(point.second.matched, point.second.selected);
    }
  }
  timeline.lines = std::move(lines);
  return left_out;
}

double area_of(const Timeline::Line& line) {
  double area = 0;
  for (const Timeline::Point& point : line.points) area += std::abs(point.value);
  return area;
}

// These two fill in the timeline and the summary, and return how many lines were left out.

Result<size_t> chart_each_part(Query& query, const HistoryOptions& options, Nanos step, Charted& charted) {
  INGLE_ASSIGN(PartTimeline part, part_timeline(query, options.topic, options.group_by, step));
  charted.timeline = std::move(part.timeline);
  INGLE_ASSIGN(charted.summary, summary_of(query, query.type(), part.matched));
  return keep_largest(charted.timeline.lines, options.most_lines, area_of);
}

// Roll-ups do not keep processes apart, so a part is drawn as its share of the whole line.
Result<size_t> chart_from_whole(Query& query, const HistoryOptions& options, History history, Nanos step,
                                bool reads_vectors, Charted& charted) {
  const ProfileType type = query.type();
  if (step % kHour != 0) {
    INGLE_ASSIGN(history, query.history(type, options.group_by, Grain::kProfiles));
  }
  charted.timeline = timeline(history, step);
  INGLE_ASSIGN(charted.summary, query.summary(type));
  if (!reads_vectors) return keep_largest(charted.timeline.lines, options.most_lines, area_of);
  INGLE_ASSIGN(const Tallies tallies, tally(query, type, {options.topic, options.group_by, step}));
  if (!tallies.has_all_values) return too_many_values(options.group_by);
  INGLE_ASSIGN(charted.summary, summary_of(query, type, tallies.matched));
  return scale_lines(charted.timeline, tallies, options);
}

Result<Charted> chart_stored(Query& query, const HistoryOptions& options, History hours, Nanos step,
                             bool reads_vectors) {
  Charted charted;
  const bool by_profile = reads_vectors && step % kHour != 0 && !is_on_samples(query, options.group_by);
  INGLE_ASSIGN(const size_t left_out,
               by_profile ? chart_each_part(query, options, step, charted)
                          : chart_from_whole(query, options, std::move(hours), step, reads_vectors, charted));
  charted.timeline.group_by = options.group_by;
  if (left_out > 0)
    charted.summary.warnings.push_back(
        fmt::format("the lines of {} lower values of {} are left out", left_out, in_quotes(options.group_by)));
  const bool found_nothing = as_double(charted.summary.total) == 0 && charted.summary.profiles > 0;
  if (found_nothing && options.topic.subject.functions && options.topic.subject.category.empty()) {
    charted.summary.warnings.push_back("no function with a value matches " +
                                       in_quotes(options.topic.subject.functions->text()));
  }
  return charted;
}

}  // namespace

Status check_is_over_time(const Query& query) {
  if (query.selection().at) return fail(Fault::kUsage, "at picks one moment, and does not go with a view over time");
  return {};
}

Nanos step_to_draw(const History& hours, bool has_too_many) {
  return std::max(default_step(hours), has_too_many && hours.range.length() >= 6 * kHour ? kHour : 0);
}

Result<Charted> chart(Query& query, const HistoryOptions& options) {
  INGLE_TRY(check_is_over_time(query));
  const bool reads_vectors =
      !options.topic.is_everything() || query.picks_samples() || is_on_samples(query, options.group_by);
  INGLE_ASSIGN(const ArchivedDays archived, read_archive(query, options.topic, options.group_by));
  if (!archived.days.empty()) query.allow_empty();
  INGLE_ASSIGN(History history, query.history(query.type(), options.group_by));
  Nanos step = options.step;
  if (step == 0) {
    INGLE_ASSIGN(step, choose_step(query, history, reads_vectors));
  }
  if (!archived.days.empty()) step = round_down(step + kDay - 1, kDay);
  INGLE_ASSIGN(Charted charted, chart_stored(query, options, std::move(history), step, reads_vectors));
  INGLE_ASSIGN(const TimeRange stored, query.extent(query.type()));
  add_archived_days(archived, stored, charted.summary, charted.timeline);
  return charted;
}

}  // namespace ingle
