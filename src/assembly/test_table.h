// The metrics and counters of all the tests of one run, or of two. It is for viewing, and judges nothing.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compare/both.h"
#include "lnt/model.h"

namespace ingle::assembly {

struct Metric {
  double value = 0;  // The median.
  size_t samples = 0;
};

// `samples` is not empty.
Metric metric_of(std::vector<double> samples);

struct TestResult {
  std::optional<std::string> profile;  // Its UUID, or its file.
  std::map<std::string, Metric> metrics;
  std::map<std::string, uint64_t> counters;
  std::string error;  // Why the profile gives no counters.

  void take_counters(const lnt::Index& index);
};

// A metric and a counter may have one name.
struct Measure {
  bool is_counter = false;
  std::string name;

  auto operator<=>(const Measure&) const = default;
};

using TestSides = Both<std::optional<TestResult>>;

struct TestTable {
  bool has_base = false;  // One run alone is the target.
  std::map<std::string, TestSides> tests;

  // The metrics and then the counters, each by name.
  std::vector<Measure> measures() const;

  // The geometric mean of the ratios of the tests that have one above zero.
  std::optional<double> overall_ratio(const Measure& measure) const;
};

std::optional<double> value_of(const std::optional<TestResult>& result, const Measure& measure);

// Of the target to the base, if both have a value and the base's is above zero.
std::optional<double> ratio_of(const TestSides& sides, const Measure& measure);

}  // namespace ingle::assembly
