#include "profile/perf_event.h"

#include "base/text.h"

namespace ingle {
namespace {

bool is_clock(std::string_view event) { return event == "cpu-clock" || event == "task-clock"; }

}  // namespace

std::string_view bare_perf_event(std::string_view spelling) {
  // A clock is no PMU, so what follows it is a term even if it has no value, as in "cpu-clock/no-inherit/".
  const std::string_view start = spelling.substr(0, spelling.find_first_of(":/"));
  if (is_clock(start)) return start;
  const std::vector<std::string_view> parts = split(spelling, '/');
  if (parts.size() != 3) return spelling.substr(0, spelling.find(':'));
  const std::string_view first_term = parts[1].substr(0, parts[1].find(','));
  return first_term.empty() || first_term.find('=') != std::string_view::npos ? parts[0] : first_term;
}

std::string_view perf_event_unit(std::string_view spelling) {
  return is_clock(bare_perf_event(spelling)) ? "nanoseconds" : "count";
}

}  // namespace ingle
