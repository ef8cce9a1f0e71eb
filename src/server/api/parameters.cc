#include "server/api/parameters.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {
namespace {

Result<Nanos> time_parameter(const Request& request, std::string_view name, Nanos now, Nanos fallback) {
  const std::string_view text = trim(request.parameter(name));
  return text.empty() ? fallback : in_context(name, parse_time(text, now));
}

}  // namespace

Result<Selection> selection_of(const Request& request, Nanos now) {
  Selection selection{.type = std::string(request.parameter("type"))};
  TimeRange& range = selection.range;
  INGLE_ASSIGN(selection.selector, Selector::parse(request.parameter("query")));
  INGLE_ASSIGN(range.to, time_parameter(request, "to", now, now));
  INGLE_ASSIGN(range.from, time_parameter(request, "from", now, range.to - kHour));
  if (range.from > range.to) {
    return fail(Fault::kUsage,
                fmt::format("from ({}) is after to ({})", format_time(range.from), format_time(range.to)));
  }
  return selection;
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
