#include "profile/perf_event.h"

#include "base/text.h"

namespace ingle {
namespace {

bool is_clock(std::string_view event) { return event == "cpu-clock" || event == "task-clock"; }

// The letters after its last colon or slash, if they are all modifiers of perf-list(1).
std::string_view modifiers_of(std::string_view spelling) {
  const size_t mark = spelling.find_last_of(":/");
  const std::string_view end = mark == std::string_view::npos ? "" : spelling.substr(mark + 1);
  return end.find_first_not_of("ukhIGHpPSDWebR") == std::string_view::npos ? end : "";
}

std::string_view measure_of(std::string_view spelling) {
  const std::string_view bare = bare_perf_event(spelling);
  if (is_clock(bare)) return "cpu";
  if (spelling.find('/') != std::string_view::npos) return bare;
  const size_t modifiers = modifiers_of(spelling).size();
  return spelling.substr(0, spelling.size() - (modifiers > 0 ? modifiers + 1 : 0));
}

// perf adds "u" by itself where it may not see the kernel, so that counts as no choice.
bool leaves_out_user(std::string_view spelling) {
  const std::string_view modifiers = modifiers_of(spelling);
  return modifiers.find_first_of("kh") != std::string_view::npos && modifiers.find('u') == std::string_view::npos;
}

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

bool is_same_perf_event(std::string_view a, std::string_view b) {
  return measure_of(a) == measure_of(b) && leaves_out_user(a) == leaves_out_user(b);
}

std::string_view perf_event_unit(std::string_view spelling) {
  return is_clock(bare_perf_event(spelling)) ? "nanoseconds" : "count";
}

}  // namespace ingle
