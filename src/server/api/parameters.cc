#include "server/api/parameters.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "base/text.h"

namespace ingle {

Result<std::string_view> required_parameter(const Request& request, std::string_view name, std::string_view advice) {
  if (!request.parameter(name).empty()) return request.parameter(name);
  return fail(Fault::kUsage, fmt::format("the parameter {} is missing; {}", name, advice));
}

Result<std::optional<Nanos>> time_parameter(const Request& request, std::string_view name, Nanos now) {
  const std::string_view text = trim(request.parameter(name));
  if (text.empty()) return std::nullopt;
  INGLE_ASSIGN(const Nanos time, in_context(name, parse_time(text, now)));
  return time;
}

Result<Selection> selection_of(const Request& request, Nanos now) {
  Selection selection{.type = std::string(request.parameter("type"))};
  selection.tenant = request.caller.tenant;
  INGLE_TRY(selection.set_source(request.parameter("query")));
  INGLE_ASSIGN(selection.from, time_parameter(request, "from", now));
  INGLE_ASSIGN(selection.to, time_parameter(request, "to", now));
  if (const std::string_view at = trim(request.parameter("at")); !at.empty()) {
    INGLE_ASSIGN(selection.at, in_context("at", Moment::parse(at, now)));
  }
  INGLE_ASSIGN(const size_t without_rollups, choice_parameter(request, "rollups", {"true", "false"}));
  selection.rollups = without_rollups == 0;
  return selection;
}

Result<std::optional<Pattern>> pattern_parameter(const Request& request, std::string_view name) {
  if (request.parameter(name).empty()) return std::nullopt;
  INGLE_ASSIGN(Pattern pattern, in_context(name, Pattern::of_function(request.parameter(name))));
  return pattern;
}

Result<bool> switch_parameter(const Request& request, std::string_view name) {
  INGLE_ASSIGN(const size_t choice, choice_parameter(request, name, {"false", "true"}));
  return choice == 1;
}

Result<Filter> filter_of(const Request& request) {
  Filter filter;
  for (const FilterPart& part : kFilterParts) {
    INGLE_ASSIGN(filter.*part.pattern, pattern_parameter(request, part.name));
  }
  return filter;
}

Result<Reshaping> folding_of(const Request& request) {
  Reshaping shape;
  INGLE_ASSIGN(shape.fold_recursion, switch_parameter(request, "fold_recursion"));
  INGLE_ASSIGN(shape.fold_frameworks, switch_parameter(request, "fold_frameworks"));
  return shape;
}

Result<FlameOptions> flame_options_of(const Request& request) {
  constexpr uint64_t kDefaultMaxNodes = 8192;
  FlameOptions options;
  INGLE_ASSIGN(options.pruning.max_boxes, count_parameter(request, "max_nodes", kDefaultMaxNodes));
  INGLE_ASSIGN(options.pruning.around, count_parameter(request, "around", 0));
  INGLE_ASSIGN(const auto zoom, list_parameter(request, "zoom"));
  if (zoom) options.pruning.zoom = *zoom;
  INGLE_ASSIGN(options.shape, folding_of(request));
  INGLE_ASSIGN(options.shape.inverted, switch_parameter(request, "invert"));
  options.shape.root = request.parameter("root");
  INGLE_ASSIGN(options.match, pattern_parameter(request, "find"));
  return options;
}

Result<Topic> topic_of(const Request& request) {
  Topic topic;
  INGLE_ASSIGN(topic.filter, filter_of(request));
  if (topic.filter.changes_stacks())
    return fail(Fault::kUsage, "this view has no stacks, so of the filters it takes focus and ignore only");
  INGLE_ASSIGN(topic.subject.functions, pattern_parameter(request, "function"));
  if (const std::string_view category = request.parameter("category"); !category.empty()) {
    if (topic.subject.functions) return fail(Fault::kUsage, "give a function or a category, and not both");
    INGLE_ASSIGN(topic.subject, Subject::of_category(category));
  }
  INGLE_ASSIGN(topic.subject.self, switch_parameter(request, "self"));
  return topic;
}

Result<Paging> paging_of(const Request& request) {
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", 0));
  return Paging{std::string(request.parameter("search")), std::string(request.parameter("after")), limit};
}

Result<size_t> choice_parameter(const Request& request, std::string_view name,
                                const std::vector<std::string>& choices) {
  const std::string_view text = trim(request.parameter(name));
  const size_t index = text.empty() ? 0 : std::find(choices.begin(), choices.end(), text) - choices.begin();
  if (index < choices.size()) return index;
  return fail(Fault::kUsage, fmt::format("{}: {} is not one of {}", name, in_quotes(text), join(choices, ", ")));
}

Result<std::optional<std::vector<std::string>>> list_parameter(const Request& request, std::string_view name) {
  const std::string text(request.parameter(name));
  if (text.empty()) return std::nullopt;
  const Failure mistake =
      fail(Fault::kUsage, fmt::format("{}: {} is not a JSON array of strings", name, in_quotes(text)));
  simdjson::dom::parser parser;
  simdjson::dom::array array;
  if (parser.parse(text).get(array) != simdjson::SUCCESS) return mistake;
  std::vector<std::string> items;
  for (const simdjson::dom::element element : array) {
    std::string_view item;
    if (element.get(item) != simdjson::SUCCESS) return mistake;
    items.emplace_back(item);
  }
  return items;
}

Result<uint64_t> count_parameter(const Request& request, std::string_view name, uint64_t fallback) {
  const std::string_view text = trim(request.parameter(name));
  if (text.empty()) return fallback;
  const auto count = parse_integer(text);
  if (count >= 0) return *count;
  return fail(Fault::kUsage, fmt::format("{}: {} is not a whole number from 0 up", name, in_quotes(text)));
}

Result<Nanos> step_parameter(const Request& request, TimeRange range, const Limits& limits) {
  const std::string text(trim(request.parameter("step")));
  if (text.empty()) return 0;
  INGLE_ASSIGN(const Nanos step, in_context("step", parse_duration(is_digit(text.back()) ? text + "s" : text)));
  if (step > 0 && static_cast<uint64_t>(range.length() / step) <= limits.max_timeline_points) return step;
  return fail(Fault::kUsage, fmt::format("step: {} gives more than {} points (max_timeline_points); make it longer",
                                         in_quotes(text), limits.max_timeline_points));
}

}  // namespace ingle
