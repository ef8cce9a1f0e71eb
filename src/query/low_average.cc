#include "query/low_average.h"

#include <fmt/core.h>

namespace ingle {
namespace {

constexpr std::string_view kStart = "time without profiles counts as 0 in an average over time";
constexpr double kLeastPart = 0.8;
// Over a shorter time, the turns in which processes are profiled leave as much uncovered.
constexpr Nanos kShortest = 10 * kMinute;

}  // namespace

std::optional<std::string> warning_of_low_average(const History& gauge, double average) {
  if (extent(gauge).length() < kShortest) return {};
  const double level = mean_level(gauge);
  if (!(level > 0 && average < kLeastPart * level)) return {};
  return fmt::format(
      "{}, which makes that only {:.2g}% of the level; the rows of a history, comparisons per process and snapshots "
      "leave such time out",
      kStart, 100 * average / level);
}

bool is_warning_of_low_average(std::string_view warning) { return warning.starts_with(kStart); }

}  // namespace ingle
