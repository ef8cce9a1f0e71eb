#include "report/bill.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compare/side_names.h"
#include "report/comparison_words.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

constexpr int kDigits = 4;  // Of the larger side.
constexpr int kMostDecimals = 12;
constexpr double kTenthsOfPercent = 1000;
constexpr std::array<std::string_view, 3> kTrafficNames = {"counted", "estimated", "unknown"};

struct ShownUnit {
  std::string name;
  double size = 1;  // In the type's own unit.
};

ShownUnit unit_for(double level, const SampleType& type) {
  const std::string per_second = type.kind == Kind::kGauge ? "" : "/s";
  if (type.unit == "bytes" || type.unit == "byte") {
    constexpr std::array<std::string_view, 6> kSizes = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    const int power = level < 1 ? 0 : std::min<int>(std::ilogb(level) / 10, kSizes.size() - 1);
    return {std::string(kSizes[power]) + per_second, std::ldexp(1.0, 10 * power)};
  }
  const Nanos length = nanoseconds_in(type.unit);
  if (length == 0) return {type.kind == Kind::kGauge ? "" : "per second"};
  return {format_level(1, type).ends_with(" cores") ? "cores" : "s" + per_second, 1 / to_seconds(length)};
}

// Whole numbers that add up to `total`, each as near to its value as that allows. What is 0 stays so.
std::vector<double> apportion(const std::vector<double>& values, double total) {
  std::vector<double> rounded(values.size());
  std::transform(values.begin(), values.end(), rounded.begin(), [](double value) { return std::round(value); });
  double missing = total - std::accumulate(rounded.begin(), rounded.end(), 0.0);
  for (size_t round = 0; round <= values.size() && missing != 0; ++round) {
    const double step = missing > 0 ? 1 : -1;
    const auto claim = [&](size_t i) { return std::pair(std::abs(values[i]) > 1e-3, step * (values[i] - rounded[i])); };
    size_t best = 0;
    for (size_t i = 1; i < values.size(); ++i) best = claim(i) > claim(best) ? i : best;
    rounded[best] += step;
    missing -= step;
  }
  return rounded;
}

std::string figure(double steps, int decimals) {
  return fmt::format("{:.{}f}", steps == 0 ? 0 : steps / std::pow(10, decimals), decimals);
}

std::string signed_figure(double steps, int decimals) { return (steps > 0 ? "+" : "") + figure(steps, decimals); }

std::string growth(double ratio) { return signed_figure(std::round(kTenthsOfPercent * (ratio - 1)), 1) + '%'; }

// "4", "4.25" or "1,200".
std::string rough(double value) {
  if (value >= 100) return format_quantity(int64_t{std::llround(std::min(value, 0x1p62))}, "count");
  return fmt::format("{:.3g}", value);
}

std::string replicas_note(const Bill& bill) {
  const Both<std::string> counts = {rough(bill.sides[kBase].replicas), rough(bill.sides[kTarget].replicas)};
  if (counts[kBase] == counts[kTarget]) return counts[kBase] + " on both sides";
  return fmt::format("{} to {}{}", counts[kBase], counts[kTarget],
                     bill.empty_side  ? " that sent profiles"
                     : bill.is_shared ? ", which share the traffic"
                                      : "");
}

std::string traffic_note(const Bill& bill) {
  if (bill.traffic_source == Bill::Traffic::kUnknown) return "not known: no request counts, and no common trend";
  const auto& [base, target] = bill.sides;
  const bool by_replica = !bill.is_shared && rough(base.replicas) != rough(target.replicas);
  const std::string change = by_replica
                                 ? growth(bill.traffic_ratio * base.replicas / target.replicas) + " on each replica"
                                 : growth(bill.traffic_ratio);
  if (bill.traffic_source == Bill::Traffic::kEstimated) return change + ", estimated from what most functions did";
  return fmt::format("{}, counted: {} to {} requests/s", change, rough(base.requests), rough(target.requests));
}

// Such as "+40.0% for the same traffic".
std::string own_change(double expected, double delta) {
  const double nothing = 1e-6 * std::abs(delta);
  if (std::abs(expected) <= nothing) return delta == 0 ? "" : "new";
  if (std::abs(expected + delta) <= nothing) return "gone";
  return growth(1 + delta / std::abs(expected)) + " for the same traffic";
}

std::string function_note(const Bill::Function& function) {
  const std::string change = own_change(function.expected, function.delta);
  return function.through.empty() ? change : fmt::format("{} ({})", through_phrase(function.through), change);
}

std::string unexplained_note(const Bill& bill) {
  if (bill.empty_side) return "";
  if (bill.drift == 1) return "noise, and changes too small to name";
  return fmt::format("most functions alike: {} for each request", growth(bill.drift));
}

std::vector<PrintedBill::Line> lines_of(const Bill& bill) {
  std::vector<PrintedBill::Line> lines = {{"replicas", "Replicas", replicas_note(bill), bill.replicas}};
  if (!bill.empty_side) lines.push_back({"traffic", "Traffic", traffic_note(bill), bill.traffic});
  for (const Bill::Function& function : bill.functions)
    lines.push_back({"function", display_name(function.name), function_note(function), function.delta, &function});
  if (bill.other_count > 0)
    lines.push_back({"other_functions", format_count(bill.other_count, "other function"), "", bill.other_functions});
  const auto& [base, target] = bill.sides;
  if (!bill.empty_side && (base.collector != 0 || target.collector != 0)) {
    lines.push_back(
        {"gc", "Garbage collection", own_change(target.collector - bill.collector, bill.collector), bill.collector});
  }
  lines.push_back({"unexplained", "Unexplained", unexplained_note(bill), bill.unexplained});
  return lines;
}

std::string subject_of(const SampleType& type) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSubjects = {
      {{"cpu", "CPU"},
       {"alloc_space", "Allocation"},
       {"alloc_objects", "Allocated objects"},
       {"inuse_space", "Memory in use"},
       {"inuse_objects", "Objects in use"},
       {"goroutine", "Goroutines"}}};
  const auto* known =
      std::find_if(kSubjects.begin(), kSubjects.end(), [&](auto one) { return one.first == type.name; });
  return known == kSubjects.end() ? type.name : std::string(known->second);
}

std::string headline_of(const Bill& bill, const PrintedBill& printed, const SampleType& type) {
  const auto& [base, target] = printed.levels;
  const std::string unit = printed.unit.empty() ? "" : ' ' + printed.unit;
  if (const auto& empty = bill.empty_side) {
    return fmt::format("The {} has no samples, and the {} has {}{}", kSideNames[*empty], kSideNames[1 - *empty],
                       printed.levels[1 - *empty], unit);
  }
  if (base == target) return fmt::format("{} stayed at {}{}", subject_of(type), base, unit);
  const std::string percent =
      printed.percent.substr(std::min(printed.percent.find_first_not_of("+-"), printed.percent.size()));
  return fmt::format("{} {}{} from {} to {}{}", subject_of(type), bill.delta() > 0 ? "rose" : "fell",
                     percent.empty() ? "" : ' ' + percent + ',', base, target, unit);
}

void write_side(JsonWriter& json, const Bill::Side& side, const std::string& printed) {
  json.field("from", to_seconds(side.range.from));
  json.field("to", to_seconds(side.range.to));
  json.field("level", side.level);
  json.field("replicas", side.replicas);
  json.field("requests", side.requests > 0 ? std::optional(side.requests) : std::nullopt);
  json.field("printed", printed);
}

void write_line(JsonWriter& json, const PrintedBill::Line& line) {
  json.field("kind", line.kind);
  json.field("delta", line.delta);
  if (line.function != nullptr) {
    json.field("function", line.function->name);
    json.field("expected", line.function->expected);
    json.key("through").array(line.function->through);
  }
  json.field("title", line.title);
  json.field("note", line.note);
  json.field("printed", line.amount);
  json.field("printed_percent", line.percent);
}

}  // namespace

PrintedBill print_bill(const Bill& bill, const SampleType& type) {
  const double base = bill.sides[kBase].level;
  const double larger = std::max(std::abs(base), std::abs(bill.sides[kTarget].level));
  const ShownUnit unit = unit_for(larger, type);
  const int before_point = larger == 0 ? kDigits : static_cast<int>(std::floor(std::log10(larger / unit.size))) + 1;
  const int decimals = std::clamp(kDigits - before_point, 0, kMostDecimals);
  const double step = unit.size / std::pow(10, decimals);
  const Both<double> ends = {std::round(base / step), std::round(bill.sides[kTarget].level / step)};
  PrintedBill printed{.unit = unit.name,
                      .levels = {figure(ends[kBase], decimals), figure(ends[kTarget], decimals)},
                      .amount = signed_figure(ends[kTarget] - ends[kBase], decimals),
                      .lines = lines_of(bill)};
  const auto in_steps = [&](double size, double total) {
    std::vector<double> values;
    values.reserve(printed.lines.size());
    for (const PrintedBill::Line& line : printed.lines) values.push_back(line.delta / size);
    return apportion(values, total);
  };
  const std::vector<double> amounts = in_steps(step, ends[kTarget] - ends[kBase]);
  for (size_t i = 0; i < amounts.size(); ++i) printed.lines[i].amount = signed_figure(amounts[i], decimals);
  if (ends[kBase] != 0 && !bill.empty_side) {
    const double tenth = std::abs(base) / kTenthsOfPercent;
    const double total = std::round(bill.delta() / tenth);
    const std::vector<double> percents = in_steps(tenth, total);
    for (size_t i = 0; i < percents.size(); ++i) printed.lines[i].percent = signed_figure(percents[i], 1) + '%';
    printed.percent = signed_figure(total, 1) + '%';
  }
  printed.headline = headline_of(bill, printed, type);
  return printed;
}

void write_bill(JsonWriter& json, const Bill& bill, const SampleType& type) {
  const PrintedBill printed = print_bill(bill, type);
  json.key("bill").object([&] {
    json.field("headline", printed.headline);
    for (const size_t side : {kBase, kTarget})
      json.key(kSideNames[side]).object([&] { write_side(json, bill.sides[side], printed.levels[side]); });
    if (bill.empty_side) json.field("empty_side", kSideNames[*bill.empty_side]);
    json.field("delta", bill.delta());
    json.field("traffic_source", kTrafficNames[static_cast<size_t>(bill.traffic_source)]);
    json.field("traffic_ratio", bill.traffic_ratio);
    json.key("parts").objects(printed.lines, [&](const PrintedBill::Line& line) { write_line(json, line); });
    json.field("printed", printed.amount);
    json.field("printed_percent", printed.percent);
    json.field("printed_unit", printed.unit);
  });
}

}  // namespace ingle
