#include "report/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "analysis/time_ranges.h"
#include "report/quantity.h"

namespace ingle {
namespace {

std::string formatted(Nanos time, const char* format) {
  const std::time_t seconds = round_down(time, kSecond) / kSecond;
  std::tm local{};
  localtime_r(&seconds, &local);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &local)};
}

std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size >= 99.95) return format_quantity(int64_t{std::llround(std::clamp(value, -0x1p62, 0x1p62))}, "count");
  const int decimals = size == 0 ? 0 : std::min(9, 2 - static_cast<int>(std::floor(std::log10(size))));
  return fmt::format("{:.{}f}", value, decimals);
}

std::string rounded_length(Nanos length) { return format_duration(round_down(length + kMinute / 2, kMinute)); }

std::string gap_phrase(const std::vector<TimeRange>& gaps) {
  const TimeRange longest =
      *std::max_element(gaps.begin(), gaps.end(), [](TimeRange a, TimeRange b) { return a.length() < b.length(); });
  const std::string place = fmt::format("{} to {}", local_time(longest.from), local_time(longest.to));
  if (gaps.size() == 1) return "no data from " + place;
  return fmt::format("no data for {} in {}, the longest from {}", rounded_length(total_length(gaps)),
                     format_count(gaps.size(), "gap"), place);
}

}  // namespace

std::string local_time(Nanos time, bool seconds) { return formatted(time, seconds ? "%F %T" : "%F %R"); }

std::string local_zone(Nanos time) { return formatted(time, "%Z"); }

std::string local_range(TimeRange range) {
  const bool seconds = range.length() < 10 * kMinute;
  const std::string first_zone = local_zone(range.from) != local_zone(range.to) ? ' ' + local_zone(range.from) : "";
  return fmt::format("{}{} to {} {}", local_time(range.from, seconds), first_zone, local_time(range.to, seconds),
                     local_zone(range.to));
}

std::string format_level(double level, const SampleType& type) {
  const bool is_size = type.unit == "bytes" || type.unit == "byte";
  if (type.kind == Kind::kGauge)
    return is_size || nanoseconds_in(type.unit) != 0 ? format_quantity(level, type.unit) : three_digits(level);
  if (is_size) return (level == 0 ? "0 B" : format_quantity(level, type.unit)) + "/s";
  if (nanoseconds_in(type.unit) == 0) return three_digits(level) + "/s";
  const bool is_cpu = type.name.find("cpu") != std::string::npos || type.name.ends_with("task-clock");
  return three_digits(level * to_seconds(nanoseconds_in(type.unit))) + (is_cpu ? " cores" : " s/s");
}

std::string level_phrase(const Summary& summary) {
  if (!summary.coverage || summary.profiles == 0 || summary.work) return "";
  if (summary.coverage->rate) return fmt::format(", or {},", format_level(*summary.coverage->rate, summary.type));
  return summary.coverage->snapshots || summary.profiles == 1 ? "" : " on average";
}

std::string coverage_phrase(const Coverage& coverage) {
  const std::string text =
      fmt::format(" from {} process{}\n{}", format_quantity(static_cast<int64_t>(coverage.processes), "count"),
                  coverage.processes == 1 ? "" : "es", local_range(coverage.range));
  return coverage.gaps.empty() || coverage.processes == 0 ? text
                                                          : fmt::format("{}; {}", text, gap_phrase(coverage.gaps));
}

}  // namespace ingle
