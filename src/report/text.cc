#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "report/quantity.h"

namespace ingle {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";

std::string styled(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

// "cpu: 1.25 s", "lines: 12 rows".
std::string describe(const SampleType& type, Number total) {
  const std::string amount = format_quantity(total, type.unit);
  const bool needs_unit = is_digit(amount.back()) && amount != "0" && !type.unit.empty() && type.unit != "count";
  return printable(fmt::format("{}: {}{}{}", type.name.empty() ? "total" : type.name, amount, needs_unit ? " " : "",
                               needs_unit ? type.unit : ""));
}

std::string heading(const Summary& summary, const std::vector<TypeTotal>& types, bool colour) {
  std::string text = styled(describe(summary.type, summary.total), kBold, colour);
  text += fmt::format(" in {}\n", format_count(summary.profiles, "profile"));
  std::vector<std::string> others;
  for (const TypeTotal& other : types) {
    if (other.type.name != summary.type.name) others.push_back(describe(other.type, other.total));
  }
  if (!others.empty()) text += styled("With --type: " + join(others, "; "), kFaint, colour) + '\n';
  return text;
}

// The last cell of a row is text, and the others are figures, set flush right.
using Row = std::array<std::string, 5>;

std::string table(const std::vector<Row>& rows, bool colour) {
  std::array<size_t, 4> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i) line += fmt::format("{:>{}}  ", row[i], widths[i]);
    text += styled(line + row.back(), kBold, colour && &row == rows.data()) + '\n';
  }
  return text;
}

}  // namespace

std::string top_text(const Summary& summary, const std::vector<TypeTotal>& types, const Top& top, bool colour) {
  std::string text = heading(summary, types, colour);
  if (top.functions.empty()) return text;

  std::vector<Row> rows = {{"SELF", "SELF%", "TOTAL", "TOTAL%", "FUNCTION"}};
  for (const auto& [name, self, total] : top.functions) {
    rows.push_back({format_quantity(self, summary.type.unit), format_share(self, summary.total),
                    format_quantity(total, summary.type.unit), format_share(total, summary.total), printable(name)});
  }
  text += '\n' + table(rows, colour);
  if (const size_t more = top.function_count - top.functions.size()) {
    text += styled(fmt::format("and {}; --limit 0 shows all", format_count(more, "more function")), kFaint, colour);
    text += '\n';
  }
  return text;
}

}  // namespace ingle
