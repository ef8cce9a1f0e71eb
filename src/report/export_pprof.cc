#include "report/export_pprof.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "formats/pprof.h"
#include "report/quantity.h"

namespace ingle {
namespace {

// What the column's values are multiplied by before they are rounded.
double scale_of(const Column& column) {
  const auto* fractions = std::get_if<std::vector<double>>(&column.values);
  const auto length = static_cast<double>(nanoseconds_in(column.type.unit));
  if (fractions == nullptr || length == 0) return 1;
  double magnitude = 0;
  for (const double value : *fractions) magnitude += std::abs(value);
  return magnitude * length < 0x1p62 ? length : 1;
}

}  // namespace

std::string export_pprof(const Profile& profile, const ExportOptions& options) {
  const auto is_scaled = [](const Column& column) { return scale_of(column) != 1; };
  if (!options.work && std::none_of(profile.columns.begin(), profile.columns.end(), is_scaled)) {
    return write_pprof(profile);
  }
  Profile copy = profile;
  for (Column& column : copy.columns) {
    const double scale = scale_of(column);
    if (scale == 1) continue;
    for (double& value : std::get<std::vector<double>>(column.values)) value *= scale;
    column.type.unit = "nanoseconds";
  }
  if (options.work) copy.metadata.comments.push_back(fmt::format("Values are per operation, of {}", *options.work));
  return write_pprof(copy);
}

std::string pprof_caveat(const Column& column) {
  constexpr double kHarmlessShare = 0.001;
  const auto* fractions = std::get_if<std::vector<double>>(&column.values);
  if (fractions == nullptr) return "";
  const double scale = scale_of(column);
  double magnitude = 0;
  double moved = 0;
  uint64_t small = 0;
  for (const double value : *fractions) {
    const double size = std::abs(value * scale);
    magnitude += size;
    moved += std::abs(size - std::round(size));
    if (size > 0 && size < 1) ++small;
  }
  if (small == 0 && moved <= magnitude * kHarmlessShare) return "";
  return fmt::format(
      "pprof holds whole numbers, so the values of {} are rounded{}; folded and speedscope keep fractions",
      printable(column.type.name),
      small == 0 ? "" : fmt::format(", and {} under 1 may vanish", format_count(small, "sample")));
}

}  // namespace ingle
