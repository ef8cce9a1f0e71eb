#include "lnt/parts.h"

#include <fmt/core.h>

#include <cstring>

#include "base/text.h"

namespace ingle::lnt {

Failure damage(std::string_view part, std::string_view cause) {
  return fail(Fault::kBadInput, fmt::format("{}: {}", part, cause));
}

Failure past_limit(std::string_view part, std::string_view what, uint64_t limit, std::string_view unit) {
  return fail(Fault::kTooLarge, fmt::format("{}: {} is over the limit of {} {}", part, what, limit, unit));
}

bool is_utf8(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if ((word & kHighBits) != 0) break;
  }
  while (!text.empty()) {
    const size_t length = static_cast<uint8_t>(text[0]) < 0x80 ? 1 : utf8_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::vector<std::string> names_of(const std::vector<Counter>& counters) {
  std::vector<std::string> names;
  names.reserve(counters.size());
  for (const Counter& counter : counters) names.push_back(counter.name);
  return names;
}

void set_functions(Document& document, std::vector<FunctionWithCode> functions) {
  keep_last_by_name(functions, [](const FunctionWithCode& item) { return std::string_view(item.function.name); });
  for (FunctionWithCode& item : functions) {
    item.function.length = item.code.instructions.size();
    document.index.functions.push_back(std::move(item.function));
    document.code.push_back(std::move(item.code));
  }
}

}  // namespace ingle::lnt
