#include "assembly/test_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace ingle::assembly {

Metric metric_of(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return {std::midpoint(samples[(samples.size() - 1) / 2], samples[samples.size() / 2]), samples.size()};
}

void TestResult::take_counters(const lnt::Index& index) {
  for (const lnt::Total& total : index.counters) counters[total.name] = total.value;
}

std::vector<Measure> TestTable::measures() const {
  std::set<Measure> found;
  for (const auto& [test, sides] : tests) {
    for (const std::optional<TestResult>& result : sides) {
      if (!result) continue;
      for (const auto& [name, metric] : result->metrics) found.insert({false, name});
      for (const auto& [name, total] : result->counters) found.insert({true, name});
    }
  }
  return {found.begin(), found.end()};
}

std::optional<double> TestTable::overall_ratio(const Measure& measure) const {
  double sum = 0;
  double count = 0;
  for (const auto& [test, sides] : tests) {
    const double ratio = ratio_of(sides, measure).value_or(0);
    if (ratio <= 0) continue;
    sum += std::log(ratio);
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional(std::exp(sum / count));
}

std::optional<double> value_of(const std::optional<TestResult>& result, const Measure& measure) {
  if (!result) return {};
  if (measure.is_counter) {
    const auto found = result->counters.find(measure.name);
    return found == result->counters.end() ? std::nullopt : std::optional(static_cast<double>(found->second));
  }
  const auto found = result->metrics.find(measure.name);
  return found == result->metrics.end() ? std::nullopt : std::optional(found->second.value);
}

std::optional<double> ratio_of(const TestSides& sides, const Measure& measure) {
  const std::optional<double> base = value_of(sides[kBase], measure);
  const std::optional<double> target = value_of(sides[kTarget], measure);
  return base && target && *base > 0 ? std::optional(*target / *base) : std::nullopt;
}

}  // namespace ingle::assembly
