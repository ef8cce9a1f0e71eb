// /pyroscope/render and /pyroscope/render-diff, whose JSON is known as a flamebearer.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "grafana/levels.h"
#include "grafana/series.h"
#include "grafana/stacks.h"
#include "server/grafana/calls.h"
#include "server/grafana/stack_formats.h"

namespace ingle::grafana {
namespace {

// Unix time may be in milliseconds, microseconds or nanoseconds, which only the number of digits tells apart.
Result<int64_t> milliseconds_in(const Request& request, const std::string& name, std::string_view fallback, Nanos now) {
  std::string text(request.parameter(name).empty() ? fallback : request.parameter(name));
  if (text.size() >= 13 && std::all_of(text.begin(), text.end(), is_digit)) text.insert(10, ".");
  INGLE_ASSIGN(const Nanos time, in_context(name, parse_time(text, now)));
  return std::max<int64_t>(to_milliseconds(time), 1);  // 0 would mean that none was given.
}

// The query is a type's id, and then a selector.
Result<Question> question_in(const Context& context, const Request& request, const std::array<std::string, 3>& names) {
  const std::string_view query = request.parameter(names[0]);
  if (query.empty()) return fail(Fault::kUsage, fmt::format("the parameter {} is missing", names[0]));
  const size_t brace = std::min(query.find('{'), query.size());
  Question question{std::string(query.substr(0, brace)), std::string(query.substr(brace))};
  const Nanos now = context.store.now();
  INGLE_ASSIGN(question.times.start, milliseconds_in(request, names[1], "now-1h", now));
  INGLE_ASSIGN(question.times.end, milliseconds_in(request, names[2], "now", now));
  return question;
}

Result<int64_t> max_nodes_in(const Request& request) {
  const std::string_view text = request.parameter(request.has_parameter("maxNodes") ? "maxNodes" : "max-nodes");
  if (const auto count = text.empty() ? 0 : parse_integer(text)) return *count;
  return fail(Fault::kUsage, fmt::format("maxNodes: {} is not a whole number", in_quotes(text)));
}

// Clients show "samples" as time, after dividing them by the rate.
void write_graph(JsonWriter& json, const FlameTree& tree, const TypeId& id) {
  const std::array<int64_t, 2>& totals = tree.nodes[0].total;
  json.field("version", 1);
  json.key("flamebearer").object([&] {
    json.key("names").array(tree.names);
    json.key("levels").array(levels_of(tree), [&](const std::vector<int64_t>& level) { json.array(level); });
    json.field("numTicks", totals[0] + totals[1]);
    json.field("maxSelf", largest_self(tree));
  });
  json.key("metadata").object([&] {
    const bool is_cpu = id.type == "cpu";
    const bool is_objects = id.type.ends_with("_objects") || id.type == "goroutine" || id.type == "samples";
    json.field("format", std::string_view(tree.sides == 1 ? "single" : "double"));
    json.field("name", id.type);
    json.field("units", is_cpu ? "samples" : is_objects ? "objects" : id.unit);
    json.field("sampleRate", is_cpu ? kSecond : 100);
    json.field("spyName", std::string_view());
  });
  if (tree.sides == 1) return;
  json.field("leftTicks", totals[0]);
  json.field("rightTicks", totals[1]);
}

// A value for every step.
void write_timeline(JsonWriter& json, const std::vector<TimeSeries::Point>& points, Times times, int64_t step) {
  std::vector<double> values((times.end - times.start + step - 1) / step);
  for (const TimeSeries::Point& point : points)
    values.at((to_milliseconds(point.end) - 1 - times.start) / step) = std::max(std::round(point.value), 0.0);
  json.object([&] {
    json.field("startTime", times.start / 1000);
    json.key("samples").array(values);
    json.field("durationDelta", step / 1000);
  });
}

// Round, and a few hundred to the range. If that makes them hours, the range is widened to start with one.
int64_t choose_step(Times& times) {
  constexpr int64_t kWantedSteps = 300;
  constexpr int64_t kLeast = 15'000;
  const int64_t hour = to_milliseconds(kHour);
  const int64_t least = (times.end - times.start) / kWantedSteps;
  if (least < hour - kLeast) return (least / kLeast + 1) * kLeast;
  times.start = round_down(times.start, hour);
  return (least / hour + 1) * hour;
}

}  // namespace

Result<Response> render(const Context& context, const Request& request) {
  INGLE_ASSIGN(const Question question, question_in(context, request, {"query", "from", "until"}));
  INGLE_ASSIGN(const TypeId id, TypeId::parse(question.type_id));
  INGLE_ASSIGN(const int64_t max_nodes, max_nodes_in(request));
  INGLE_ASSIGN(const Stacks stacks, select_stacks(context, {question}, Detail::kFunctions));
  if (request.parameter("format") == "dot")
    return Response{200, "text/plain; charset=utf-8", dot_graph(stacks.profile, max_nodes)};

  SeriesQuestion asked{{question}, request.parameter("aggregation") == "avg"};
  Times& times = asked.chart.question.times;
  const int64_t step = choose_step(times);
  asked.chart.step = static_cast<double>(step) / 1000;
  INGLE_ASSIGN(const std::vector<TimeSeries> whole, select_series(context, asked));
  const std::string label(request.parameter("groupBy"));
  std::vector<TimeSeries> groups;
  if (!label.empty()) {
    asked.chart.group_by = {label};
    INGLE_ASSIGN(groups, select_series(context, asked));
  }
  return json_response(json_object([&](JsonWriter& json) {
    write_graph(json, flame_tree(stacks.profile, max_nodes), id);
    write_timeline(json.key("timeline"), whole.empty() ? std::vector<TimeSeries::Point>() : whole[0].points, times,
                   step);
    json.key("groups").object([&] {
      for (const TimeSeries& series : groups)
        write_timeline(json.key(series.labels.empty() ? "*" : series.labels.at(label)), series.points, times, step);
    });
  }));
}

Result<Response> render_diff(const Context& context, const Request& request) {
  INGLE_ASSIGN(const Question left, question_in(context, request, {"leftQuery", "leftFrom", "leftUntil"}));
  INGLE_ASSIGN(const Question right, question_in(context, request, {"rightQuery", "rightFrom", "rightUntil"}));
  INGLE_ASSIGN(const int64_t max_nodes, max_nodes_in(request));
  INGLE_ASSIGN(const Stacks both, select_both(context, {left}, {right}));
  INGLE_ASSIGN(const TypeId id, TypeId::parse(left.type_id));
  return json_response(
      json_object([&](JsonWriter& json) { write_graph(json, flame_tree(both.profile, max_nodes), id); }));
}

}  // namespace ingle::grafana
