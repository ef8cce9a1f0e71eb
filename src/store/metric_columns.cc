#include "store/metric_columns.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/text.h"

namespace ingle {
namespace {

double number_in(std::string_view word) {
  double number = NAN;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

}  // namespace

SampleType MetricColumn::sample_type() const {
  const std::string ending = role == kSum      ? " sum"
                             : role == kCount  ? " count"
                             : role == kBucket ? fmt::format(" bucket {} {} {}", quantile, lower, upper)
                                               : "";
  return {metric + ending, unit, role == kGauge ? Kind::kGauge : Kind::kCounter};
}

std::optional<MetricColumn> MetricColumn::of(const SampleType& type) {
  const std::vector<std::string_view> words = split(type.name, ' ');
  MetricColumn column{std::string(words[0]), type.unit, type.kind == Kind::kGauge ? kGauge : kCounter};
  if (type.unit != "seconds" && type.unit != "bytes" && type.unit != "count") return {};
  if (words.size() == 1) return column;
  if (type.kind == Kind::kGauge) return {};
  if (words.size() == 2 && (words[1] == "sum" || words[1] == "count")) {
    column.role = words[1] == "sum" ? kSum : kCount;
    return column;
  }
  if (words.size() != 5 || words[1] != "bucket") return {};
  column = {column.metric, column.unit, kBucket, number_in(words[2]), number_in(words[3]), number_in(words[4])};
  const bool valid =
      column.quantile > 0 && column.quantile < 1 && std::isfinite(column.lower) && column.lower <= column.upper;
  return valid ? std::optional(column) : std::nullopt;
}

}  // namespace ingle
