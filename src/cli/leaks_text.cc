#include "cli/leaks_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "cli/asking.h"
#include "profile/series.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

constexpr size_t kChartWidth = 48;
constexpr size_t kChartedProcesses = 3;
constexpr size_t kShownFrames = 5;

std::string amount_text(double amount, const Setting& leak) {
  const std::string unit = leak["unit"].text();
  return format_quantity(unit != "bytes" && amount >= 10 ? std::round(amount) : amount, unit);
}

// Times are those of all the charts of the leak, and each chart has its own height.
std::string chart_text(const std::vector<Setting>& points, TimeRange time) {
  constexpr std::array<std::string_view, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<double> values(kChartWidth, NAN);
  const auto column_of = [&](const Setting& point) {
    const double share = to_seconds(time_in(point["time"]) - time.from) / to_seconds(time.length() + 1);
    return std::min(static_cast<size_t>(share * kChartWidth), kChartWidth - 1);
  };
  const size_t widest_step = 2 * (column_of(points.back()) - column_of(points.front())) / points.size() + 1;
  double low = INFINITY;
  double high = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const double value = number_in(points[i]["value"]);
    const size_t first = column_of(points[i]);
    const size_t end = std::min(i + 1 < points.size() ? column_of(points[i + 1]) : 0, first + widest_step);
    for (size_t column = first; column < std::max(end, first + 1); ++column)
      values[column] = std::fmin(values[column], value);
    low = std::min(low, value);
    high = std::max(high, value);
  }
  std::string text;
  for (const double value : values)
    text += std::isnan(value) ? " " : kBars[high > low ? std::lround((value - low) / (high - low) * 7) : 0];
  return text;
}

std::string process_name(const Setting& labels) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : labels.entries()) {
    if (name == "files" || name == "address") return printable(value.text());
    if (name != kServiceLabel) parts.push_back(printable(name + "=" + value.text()));
  }
  return join(parts, " ");
}

std::string charts_text(const Setting& leak) {
  std::vector<Setting> processes = leak["processes"].items();
  processes.erase(processes.begin() + static_cast<ptrdiff_t>(std::min(processes.size(), kChartedProcesses)),
                  processes.end());
  std::erase_if(processes, [](const Setting& process) { return process["points"].items().empty(); });
  TimeRange time{kMaxTime, 0};
  for (const Setting& process : processes) {
    for (const Setting& point : process["points"].items())
      time = {std::min(time.from, time_in(point["time"])), std::max(time.to, time_in(point["time"]))};
  }
  std::string text;
  for (const Setting& process : processes) {
    text += fmt::format("   {} {:>9}  {}\n", chart_text(process["points"].items(), time),
                        amount_text(number_in(process["held"]), leak), process_name(process["labels"]));
  }
  return text;
}

// Undated files count their time from zero.
bool is_dated(TimeRange time) { return time.from > 366 * kDay; }

std::string extent_text(const Setting& leak) {
  std::string text =
      fmt::format("in {} of {} {}", count_text(leak["processes_affected"]), count_text(leak["processes_seen"]),
                  number_in(leak["processes_seen"]) == 1 ? "process" : "processes");
  if (leak["service"]) text += " of " + printable(leak["service"].text());
  if (const TimeRange time = range_in(leak); is_dated(time)) text += ", " + local_range(time);
  if (leak["first_version"]) {
    text += fmt::format("; {} in {} {}", leak["new_in_version"].flag(false) ? "new" : "first seen",
                        printable(leak["version_label"].text()), printable(leak["first_version"].text()));
  }
  if (leak["fixed_version"]) return text + "; fixed in " + printable(leak["fixed_version"].text());
  return leak["active"].flag(true) ? text : text + "; not seen since";
}

// "repo.(*T).List" of "example.com/shop/repo.(*T).List".
std::string without_path(const std::string& name) {
  return name.substr(name.rfind('/', name.find_first_of("([< ")) + 1);
}

// From the function's callers down to what it calls.
std::string stack_text(const Setting& leak) {
  std::vector<std::string> frames;
  for (const Setting& frame : leak["stack"].items()) frames.push_back(printable(frame.text()));
  const auto own = static_cast<size_t>(frames.rend() -
                                       std::find(frames.rbegin(), frames.rend(), printable(leak["function"].text())));
  if (own + 2 < frames.size()) {
    frames.resize(own + 2);
    frames.back() = "...";
  }
  if (frames.size() > kShownFrames + 1) {
    frames.erase(frames.begin(), frames.end() - kShownFrames - 1);
    frames.front() = "...";
  }
  std::transform(frames.begin(), frames.end(), frames.begin(), without_path);
  return join(frames, " > ");
}

std::string leak_text(size_t number, const Setting& leak, bool colour) {
  std::string place = printable(leak["file"].text());
  if (leak["line"]) place += (place.empty() ? "line " : ":") + printable(leak["line"].text());
  const std::string type = printable(leak["type"].text());
  const std::string growth = amount_text(number_in(leak["growth_per_hour"]), leak);
  const double percent = number_in(leak["percent_per_hour"]);
  return fmt::format("\n{}. {}{}\n   {} +{} an hour in each process ({:.{}f}% of all it holds)\n   {}\n   {}\n{}",
                     number, styled(printable(leak["function"].text()), kBold, colour),
                     place.empty() ? "" : "  " + place, type, growth, percent, percent >= 10 ? 0 : 2, extent_text(leak),
                     styled(stack_text(leak), kFaint, colour), charts_text(leak));
}

std::string caveat_text(const Setting& answer) {
  const std::vector<Setting> leaks = answer["leaks"].items();
  const auto is_young = [](const Setting& leak) { return is_dated(range_in(leak)) && range_in(leak).length() < kHour; };
  if (std::none_of(leaks.begin(), leaks.end(), is_young)) return "";
  return "\nGrowth that has lasted under an hour may also be a cache that is still filling.\n";
}

}  // namespace

std::string leaks_text(const Setting& answer, bool colour) {
  const auto count = static_cast<size_t>(number_in(answer["leak_count"]));
  const bool enough = answer["history"]["enough"].flag(true);
  std::vector<std::string> types;
  for (const Setting& type : answer["types"].items()) types.push_back(printable(type["type"].text()));

  std::string text;
  if (enough || count > 0) {
    text = fmt::format(
        "{} in {}, from {} of {} {}\n", styled(count == 0 ? "No leaks" : format_count(count, "leak"), kBold, colour),
        join(types, " and "), format_count(static_cast<uint64_t>(number_in(answer["profiles"])), "profile"),
        count_text(answer["processes"]), number_in(answer["processes"]) == 1 ? "process" : "processes");
    if (const TimeRange time = range_in(answer); is_dated(time))
      text += styled(local_range(time), kFaint, colour) + '\n';
  }
  if (!enough) text += printable(answer["history"]["message"].text()) + '\n';
  size_t shown = 0;
  for (const Setting& leak : answer["leaks"].items()) text += leak_text(++shown, leak, colour);
  return text + more_rows(count - std::min(count, shown), "leak", colour) + caveat_text(answer);
}

}  // namespace ingle
