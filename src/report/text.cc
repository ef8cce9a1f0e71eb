#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/coverage.h"
#include "report/quantity.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

// "cpu: 1.25 s", "lines: 12 rows".
std::string describe(const SampleType& type, Number total) {
  const std::string amount = format_quantity(total, type.unit);
  const bool needs_unit = is_digit(amount.back()) && amount != "0" && !type.unit.empty() && type.unit != "count";
  return printable(fmt::format("{}: {}{}{}", type.name.empty() ? "total" : type.name, amount, needs_unit ? " " : "",
                               needs_unit ? type.unit : ""));
}

// A recording of the JVM has dozens, so a long list has names only, and is wrapped.
std::string other_types(const SampleType& shown, const std::vector<TypeTotal>& types) {
  constexpr size_t kMostWithTotals = 6;
  constexpr size_t kWidth = 100;
  std::string text;
  for (const TypeTotal& other : types) {
    if (other.type.name == shown.name) continue;
    const std::string entry =
        types.size() <= kMostWithTotals ? describe(other.type, other.total) : printable(other.type.name);
    const bool fits = text.size() - (text.rfind('\n') + 1) + entry.size() < kWidth;
    text += (text.empty() ? "With --type: " : fits ? "; " : ";\n  ") + entry;
  }
  return text;
}

std::string function_text(std::string_view name) { return printable(display_name(name)); }

Table frame_rows(const Summary& summary, const Top& top) {
  Table rows = {{"SELF", "SELF%", "TOTAL", "TOTAL%", to_upper(top.group_by)}};
  for (const auto& [name, self, total, frame] : top.functions) {
    rows.push_back({format_quantity(self, summary.type.unit), format_share(self, summary.total),
                    format_quantity(total, summary.type.unit), format_share(total, summary.total),
                    top.group_by == "file" ? printable(name) : function_text(name)});
  }
  return rows;
}

Table label_rows(const Summary& summary, const Top& top, std::string_view label) {
  Table rows = {{"TOTAL", "TOTAL%", printable(label)}};
  for (const FunctionCost& row : top.functions) {
    rows.push_back(
        {format_quantity(row.total, summary.type.unit), format_share(row.total, summary.total), printable(row.name)});
  }
  return rows;
}

// Shares are of the function's own total.
std::string function_calls_text(const Summary& summary, const FunctionCalls& function, bool colour) {
  const FunctionCost& cost = function.cost;
  const std::string_view unit = summary.type.unit;
  const auto row = [&](Number value, std::string text) -> std::vector<std::string> {
    return {format_quantity(value, unit), format_share(value, cost.total), std::move(text)};
  };
  const auto edge_row = [&](const CallEdge& edge) {
    return row(edge.total,
               "  " + function_text(edge.name) + (edge.inlined ? styled(" (inlined)", kFaint, colour) : ""));
  };
  Table rows = {
      {format_quantity(cost.total, unit), "",
       fmt::format("{}, {} of the total", function_text(cost.name), format_share(cost.total, summary.total))}};
  if (!function.callers.empty()) rows.push_back({"", "", styled("is called by", kFaint, colour)});
  for (const CallEdge& edge : function.callers) rows.push_back(edge_row(edge));
  rows.push_back({"", "", styled("spends it in", kFaint, colour)});
  if (as_double(cost.self) != 0) rows.push_back(row(cost.self, "  its own code"));
  for (const CallEdge& edge : function.callees) rows.push_back(edge_row(edge));
  return table_text(rows, colour);
}

}  // namespace

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

std::string styled(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

std::string heading(const Summary& summary, const std::vector<TypeTotal>& types, bool colour) {
  std::string text =
      styled(describe(summary.type, summary.total) + (summary.work ? " per operation" : ""), kBold, colour);
  text += level_phrase(summary);
  if (const auto& whole = summary.unfiltered_total) {
    text += fmt::format(" ({} of {} before filtering)", format_share(summary.total, *whole),
                        format_quantity(*whole, summary.type.unit));
  }
  if (summary.work) text += fmt::format(", over {} operations", format_quantity(*summary.work, "count"));
  text += fmt::format(" in {}{}\n", format_count(summary.profiles, "profile"),
                      summary.coverage ? coverage_phrase(*summary.coverage) : "");
  const std::string others = other_types(summary.type, types);
  return others.empty() ? text : text + styled(others, kFaint, colour) + '\n';
}

std::string table_text(const Table& rows, bool colour) {
  std::vector<size_t> widths(rows.front().size() - 1);
  for (const auto& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i) line += fmt::format("{:>{}}  ", row[i], widths[i]);
    line += row.back();
    line.erase(line.find_last_not_of(' ') + 1);
    text += styled(line, kBold, colour && &row == rows.data()) + '\n';
  }
  return text;
}

std::string more_rows(size_t count, std::string_view noun, bool colour) {
  if (count == 0) return "";
  const std::string text =
      fmt::format("and {}; --limit 0 shows all", format_count(count, fmt::format("more {}", noun)));
  return styled(text, kFaint, colour) + '\n';
}

std::string top_text(const Summary& summary, const std::vector<TypeTotal>& types, const Top& top, bool colour) {
  std::string text = heading(summary, types, colour);
  if (top.functions.empty()) return as_double(summary.total) == 0 ? text : text + "No sample has a stack.\n";
  const TopOptions grouping{.group_by = top.group_by};
  const auto label = grouping.label();
  text += '\n' + table_text(label ? label_rows(summary, top, *label) : frame_rows(summary, top), colour);
  return text + more_rows(top.function_count - top.functions.size(), label ? "value" : top.group_by, colour);
}

std::string calls_text(const Summary& summary, const std::vector<TypeTotal>& types, const Calls& calls, bool colour) {
  std::string text = heading(summary, types, colour);
  for (const FunctionCalls& function : calls.functions) text += '\n' + function_calls_text(summary, function, colour);
  return text + more_rows(calls.function_count - calls.functions.size(), "function", colour);
}

}  // namespace ingle
