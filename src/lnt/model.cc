#include "lnt/model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace ingle::lnt {
namespace {

constexpr double kWhole = 100;
constexpr double kRounding = 1e-5;  // Well over what a few operations on floats lose.

template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view name) {
  const auto found =
      std::partition_point(items.begin(), items.end(), [&](const Item& item) { return item.name < name; });
  return found != items.end() && found->name == name ? &*found : nullptr;
}

// For a document that is being made, and may not be sorted yet.
template <class Item>
void sort_by_name(std::vector<Item>& items) {
  std::stable_sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.name < b.name; });
}

std::map<std::string_view, double> sums_of_functions(const Index& index) {
  std::map<std::string_view, double> sums;
  for (const Function& function : index.functions) {
    for (const Counter& counter : function.counters) sums[counter.name] += counter.value;
  }
  return sums;
}

// What single values settle.
std::optional<Units> units_by_values(const Index& index) {
  std::optional<Units> units;
  for (const Function& function : index.functions) {
    for (const Counter& counter : function.counters) {
      if (counter.value > kWhole * (1 + kRounding)) return Units::kCounts;
      if (counter.value != std::floor(counter.value)) units = Units::kPercentages;
    }
  }
  return units;
}

double share(double part, double whole) { return whole == 0 ? 0 : part / whole; }

void add_missing_totals(Index& index) {
  std::vector<Total> totals = index.counters;
  for (const auto& [name, sum] : sums_of_functions(index)) {
    if (total_of(index, name)) continue;
    totals.push_back({std::string(name), sum > 0 ? static_cast<uint64_t>(std::min(std::ceil(sum), 0x1p63)) : 0});
  }
  sort_by_name(totals);
  index.counters = std::move(totals);
}

// `convert(counter, value)` gives each new value.
template <class Convert>
void convert_values(Code& code, Convert convert) {
  for (Instruction& instruction : code.instructions) {
    for (size_t i = 0; i < std::min(code.counters.size(), instruction.values.size()); ++i) {
      if (instruction.values[i] != 0) instruction.values[i] = convert(code.counters[i], instruction.values[i]);
    }
  }
}

}  // namespace

std::optional<size_t> find_function(const Index& index, std::string_view name) {
  const Function* function = find_named(index.functions, name);
  if (function == nullptr) return {};
  return function - index.functions.data();
}

std::optional<size_t> find_counter(const Code& code, std::string_view counter) {
  const auto found = std::find(code.counters.begin(), code.counters.end(), counter);
  if (found == code.counters.end()) return {};
  return found - code.counters.begin();
}

std::optional<uint64_t> total_of(const Index& index, std::string_view counter) {
  const Total* total = find_named(index.counters, counter);
  if (total == nullptr) return {};
  return total->value;
}

double value_of(const Function& function, std::string_view counter) {
  const Counter* found = find_named(function.counters, counter);
  return found == nullptr ? 0 : found->value;
}

std::vector<std::string> counter_names(const Index& index) {
  std::set<std::string_view> names;
  for (const Total& total : index.counters) names.insert(total.name);
  for (const Function& function : index.functions) {
    for (const Counter& counter : function.counters) names.insert(counter.name);
  }
  return {names.begin(), names.end()};
}

std::vector<size_t> hottest_first(const Index& index) {
  std::vector<double> sums(index.functions.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    for (const Counter& counter : index.functions[i].counters) sums[i] += counter.value;
  }
  std::vector<size_t> order(sums.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return sums[a] > sums[b]; });
  return order;
}

// Percentages that add up to more than 100 settle nothing, since the importer lists a function under each of its names.
Units guess_units(const Index& index) {
  if (const auto units = units_by_values(index)) return *units;
  // Only small whole numbers are left. The reading wins under which the functions come closer to the whole profile.
  double gap_of_counts = 0;
  double gap_of_percentages = 0;
  for (const auto& [name, sum] : sums_of_functions(index)) {
    const std::optional<uint64_t> total = total_of(index, name);
    if (sum <= 0 || (!total && sum <= kWhole)) continue;
    const double whole = total ? static_cast<double>(*total) : sum;
    if (sum > whole) return Units::kPercentages;
    gap_of_counts += std::abs(std::log(sum / whole));
    gap_of_percentages += std::abs(std::log(sum / kWhole));
  }
  return gap_of_counts < gap_of_percentages ? Units::kCounts : Units::kPercentages;
}

std::optional<double> function_count(const Index& index, const Function& function, std::string_view counter) {
  const double value = value_of(function, counter);
  if (index.units == Units::kCounts) return value;
  const std::optional<uint64_t> total = total_of(index, counter);
  if (!total) return {};
  return static_cast<double>(*total) * value / kWhole;
}

std::optional<double> function_share(const Index& index, const Function& function, std::string_view counter) {
  const double value = value_of(function, counter);
  if (index.units == Units::kPercentages) return value / kWhole;
  const std::optional<uint64_t> total = total_of(index, counter);
  if (!total) return {};
  return share(value, static_cast<double>(*total));
}

std::optional<double> instruction_count(const Index& index, const Function& function, std::string_view counter,
                                        double value) {
  if (index.units == Units::kCounts) return value;
  const std::optional<double> count = function_count(index, function, counter);
  if (!count) return {};
  return *count * value / kWhole;
}

double instruction_share(const Index& index, const Function& function, std::string_view counter, double value) {
  return share(value, index.units == Units::kCounts ? value_of(function, counter) : kWhole);
}

Document as_percentages(Document document) {
  Index& index = document.index;
  if (index.units == Units::kPercentages) return document;
  sort_by_name(index.counters);
  add_missing_totals(index);
  for (size_t i = 0; i < std::min(index.functions.size(), document.code.size()); ++i) {
    Function& function = index.functions[i];
    sort_by_name(function.counters);
    convert_values(document.code[i], [&](std::string_view counter, double value) {
      return kWhole * instruction_share(index, function, counter, value);
    });
    for (Counter& counter : function.counters) {
      counter.value = kWhole * function_share(index, function, counter.name).value_or(0);
    }
  }
  index.units = Units::kPercentages;
  return document;
}

}  // namespace ingle::lnt
