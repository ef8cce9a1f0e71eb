#include "formats/folded_remark.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ingle {
namespace {

constexpr auto kMessageStarts = std::to_array<std::string_view>(
    {"py-spy>", "[debug] ", "[info] ", "[warn] ", "[warning] ", "[error] ", "info: ", "warning: ", "error: "});
constexpr auto kMessageEnds = std::to_array<std::string_view>({"exit code", "exit status", "exited with code"});

// As in a log: "2024-05-01T12:00" or "[2024/05/01 12:00".
bool starts_with_time(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00-00-00";
  if (text.starts_with('[')) text.remove_prefix(1);
  const auto fits = [](char shape, char c) { return (shape == '0') == is_digit(c); };
  return text.size() >= kShape.size() && std::equal(kShape.begin(), kShape.end(), text.begin(), fits);
}

bool is_message(std::string_view text) {
  if (text.ends_with(':') && !text.ends_with("]:")) return true;
  const std::string lower = to_lower(text);
  return starts_with_time(text) ||
         std::any_of(kMessageStarts.begin(), kMessageStarts.end(), [&](auto s) { return lower.starts_with(s); }) ||
         std::any_of(kMessageEnds.begin(), kMessageEnds.end(), [&](auto end) { return lower.ends_with(end); });
}

}  // namespace

bool is_folded_remark(std::string_view text) {
  if (text == "#" || text.starts_with("# ") || text.starts_with("#\t") || text.starts_with("// ")) return true;
  return text.find(';') == std::string_view::npos && is_message(text);
}

}  // namespace ingle
