#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "report/disassembly_parts.h"
#include "report/lnt_report.h"
#include "report/quantity.h"
#include "report/text.h"

namespace ingle {
namespace {

using assembly::kNone;
using assembly::Measure;

size_t shown_of(size_t size, uint64_t limit) { return limit == 0 ? size : std::min<uint64_t>(limit, size); }

std::string total_words(std::optional<uint64_t> total, std::string_view counter) {
  if (!total) return "no total";
  if (*total > INT64_MAX) return count_words(static_cast<double>(*total), "count");
  return format_quantity(static_cast<int64_t>(*total), assembly::unit_of(counter));
}

// "-12.5%", and "x3.2" from twice as much.
std::string ratio_words(std::optional<double> ratio) {
  if (!ratio) return "-";
  return *ratio >= 2 ? fmt::format("x{:.3g}", *ratio) : *ratio == 1 ? "0" : fmt::format("{:+.1f}%", 100 * (*ratio - 1));
}

// The chosen counter with what `describe` says of it, and under it the others.
template <class Describe>
std::string counters_heading(const std::set<std::string>& counters, const std::string& chosen, bool colour,
                             Describe describe) {
  if (counters.empty()) return "No counters\n";
  std::vector<std::string> others;
  for (const std::string& name : counters) {
    if (name != chosen) others.push_back(printable(name) + ": " + describe(name));
  }
  return styled(printable(chosen) + ": " + describe(chosen), kBold, colour) + '\n' +
         (others.empty() ? "" : styled("With --counter: " + join(others, "; "), kFaint, colour) + '\n');
}

std::string change_words(const assembly::ProfileComparison& comparison, const assembly::FunctionMatch& match,
                         bool colour) {
  std::string remark;
  if (match.kind == assembly::FunctionMatch::kAlone) {
    remark = match.at[kBase] == kNone ? "only in the target" : "only in the base";
  } else if (match.kind != assembly::FunctionMatch::kSame) {
    remark = "was " + function_words(comparison.name_at({match.at[kBase], kNone}));
  }
  return function_words(comparison.name_at(match.at)) +
         (remark.empty() ? "" : styled("  (" + remark + ')', kFaint, colour));
}

// What only one run has ranks nothing, so it is no default while the runs have something in common.
std::vector<Measure> candidates(const assembly::TestTable& table, bool is_named) {
  std::vector<Measure> shared = table.measures();
  if (is_named || !table.has_base) return shared;
  std::erase_if(shared, [&](const Measure& measure) {
    return std::none_of(table.tests.begin(), table.tests.end(),
                        [&](const auto& test) { return ratio_of(test.second, measure).has_value(); });
  });
  return shared.empty() ? table.measures() : shared;
}

Result<Measure> choose_measure(const assembly::TestTable& table, const std::optional<std::string>& wanted) {
  const std::vector<Measure> measures = candidates(table, wanted.has_value());
  const Measure metric{false, wanted.value_or("execution_time")};
  if (std::find(measures.begin(), measures.end(), metric) != measures.end()) return metric;
  lnt::Index all;
  for (const Measure& measure : measures) {
    if (measure.is_counter) all.counters.push_back({measure.name});
  }
  if (!wanted && all.counters.empty()) return measures.empty() ? metric : measures[0];
  Result<std::string> counter = assembly::choose_counter({&all}, wanted);
  if (counter) return Measure{true, std::move(*counter)};
  constexpr size_t kMostNames = 20;
  std::vector<std::string> metrics;
  for (const Measure& measure : measures) {
    if (!measure.is_counter && metrics.size() < kMostNames) metrics.push_back(in_quotes(measure.name));
  }
  return fail(Fault::kUsage,
              counter.error().message + (metrics.empty() ? "" : "; the metrics are " + join(metrics, ", ")));
}

std::string value_words(const std::optional<assembly::TestResult>& result, const Measure& measure) {
  const std::optional<double> value = assembly::value_of(result, measure);
  if (!value) return "-";
  if (measure.is_counter) return total_words(result->counters.at(measure.name), measure.name);
  return std::abs(*value) >= 1000 ? count_words(*value, "count") : fmt::format("{:.4g}", *value);
}

std::string test_words(const assembly::TestTable& table, const std::string& name, bool colour) {
  const assembly::TestSides& sides = table.tests.at(name);
  std::string remark;
  for (const std::optional<assembly::TestResult>& result : sides) {
    if (result && !result->error.empty()) remark = "unreadable profile";
  }
  if (table.has_base && !(sides[kBase] && sides[kTarget]))
    remark = sides[kBase] ? "only in the base" : "only in the target";
  return printable(name) + (remark.empty() ? "" : styled("  (" + remark + ')', kFaint, colour));
}

// By the size of the ratio whichever way it goes, or by the value. Those with none come last.
std::vector<std::string> ranked_tests(const assembly::TestTable& table, const Measure& measure) {
  std::vector<std::pair<double, std::string>> ranked;
  for (const auto& [name, sides] : table.tests) {
    const std::optional<double> key = table.has_base ? ratio_of(sides, measure) : value_of(sides[kTarget], measure);
    ranked.emplace_back(!key ? HUGE_VAL : table.has_base ? -std::abs(std::log(std::max(*key, 0.0))) : -*key, name);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (auto& [key, name] : ranked) names.push_back(std::move(name));
  return names;
}

}  // namespace

std::string functions_text(const lnt::Index& index, const std::string& counter, uint64_t limit, bool colour) {
  const std::vector<std::string> counters = lnt::counter_names(index);
  std::string text =
      counters_heading({counters.begin(), counters.end()}, counter, colour,
                       [&](const std::string& name) { return total_words(lnt::total_of(index, name), name); });
  if (index.functions.empty()) return text + "The profile has no functions.\n";
  std::vector<assembly::FunctionCost> ranked = assembly::rank_functions(index, counter);
  ranked.resize(shown_of(ranked.size(), limit));
  Table rows = {{"COUNT", "SHARE", "INSTRUCTIONS", "FUNCTION"}};
  const std::string_view unit = assembly::unit_of(counter);
  for (const auto& [at, cost] : ranked) {
    const lnt::Function& function = index.functions[at];
    rows.push_back({cost.count ? count_words(*cost.count, unit) : "-",
                    cost.share == 0 ? "0.0%" : cost_words(cost, unit, assembly::Values::kShare),
                    format_quantity(static_cast<int64_t>(function.length), "count"), function_words(function.name)});
  }
  return text + '\n' + table_text(rows, colour) + more_rows(index.functions.size() - ranked.size(), "function", colour);
}

std::string function_changes_text(const assembly::ProfileComparison& comparison, uint64_t limit, bool colour) {
  std::set<std::string> counters;
  for (const assembly::ProfileReader& profile : comparison.profiles) {
    for (std::string& name : lnt::counter_names(*profile.index)) counters.insert(std::move(name));
  }
  std::string text = counters_heading(counters, comparison.counter, colour, [&](const std::string& name) {
    const std::optional<uint64_t> base = lnt::total_of(*comparison.profiles[kBase].index, name);
    const std::optional<uint64_t> target = lnt::total_of(*comparison.profiles[kTarget].index, name);
    std::string words = total_words(base, name) + " -> " + total_words(target, name);
    if (base.value_or(0) != 0 && target && target != base)
      words += " (" + ratio_words(static_cast<double>(*target) / static_cast<double>(*base)) + ')';
    return words;
  });
  if (comparison.functions.empty()) return text + "The profiles have no functions.\n";
  const std::string_view unit = assembly::unit_of(comparison.counter);
  const size_t shown = shown_of(comparison.functions.size(), limit);
  Table rows = {{"BASE", "TARGET", "CHANGE", "FUNCTION"}};
  for (size_t i = 0; i < shown; ++i) {
    const assembly::FunctionChange& change = comparison.functions[i];
    const auto cell = [&](size_t side) {
      const std::string words = cost_words(change.costs[side], unit, comparison.values);
      return change.match.at[side] == kNone ? "-" : words.empty() ? "0" : words;
    };
    rows.push_back({cell(kBase), cell(kTarget), delta_words(change.delta, unit, comparison.values),
                    change_words(comparison, change.match, colour)});
  }
  return text + '\n' + table_text(rows, colour) + more_rows(comparison.functions.size() - shown, "function", colour);
}

Result<std::string> tests_text(const assembly::TestTable& table, const std::optional<std::string>& wanted,
                               uint64_t limit, bool colour) {
  if (table.tests.empty()) return "There are no tests.\n";
  std::vector<Measure> measures = table.measures();
  INGLE_ASSIGN(const Measure chosen, choose_measure(table, wanted));
  std::stable_partition(measures.begin(), measures.end(), [&](const Measure& measure) { return measure == chosen; });
  Table rows;
  // `cell` gives the text for a measure.
  const auto add_row = [&](std::vector<std::string> values, auto cell, std::string name) {
    std::vector<std::string>& row = rows.emplace_back();
    if (table.has_base) row = std::move(values);
    for (const Measure& measure : measures) row.push_back(cell(measure));
    row.push_back(std::move(name));
  };
  add_row(
      {"BASE", "TARGET"}, [](const Measure& measure) { return printable(measure.name); }, "TEST");
  std::vector<std::string> names = ranked_tests(table, chosen);
  names.resize(shown_of(names.size(), limit));
  for (const std::string& name : names) {
    const assembly::TestSides& sides = table.tests.at(name);
    const auto cell = [&](const Measure& measure) {
      return table.has_base ? ratio_words(ratio_of(sides, measure)) : value_words(sides[kTarget], measure);
    };
    add_row({value_words(sides[kBase], chosen), value_words(sides[kTarget], chosen)}, cell,
            test_words(table, name, colour));
  }
  if (table.has_base && table.tests.size() > 1) {
    add_row(
        {"", ""}, [&](const Measure& measure) { return ratio_words(table.overall_ratio(measure)); },
        styled("(geometric mean of all)", kFaint, colour));
  }
  return table_text(rows, colour) + more_rows(table.tests.size() - names.size(), "test", colour);
}

}  // namespace ingle
