// What the readers of all forms share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "lnt/model.h"

namespace ingle::lnt {

// "`part`: `cause`", as kBadInput.
Failure damage(std::string_view part, std::string_view cause);

// "`part`: `what` is over the limit of N `unit`", as kTooLarge.
Failure past_limit(std::string_view part, std::string_view what, uint64_t limit, std::string_view unit = "bytes");

bool is_utf8(std::string_view text);

// Bytes that may still be taken. Asking before each allocation or copy bounds both memory and time.
class Allowance {
 public:
  explicit Allowance(uint64_t limit) : limit_(limit) {}

  // After one refusal it refuses everything.
  bool take(uint64_t bytes) {
    exceeded_ = exceeded_ || bytes > limit_ - taken_;
    if (!exceeded_) taken_ += bytes;
    return !exceeded_;
  }

  bool exceeded() const { return exceeded_; }
  uint64_t taken() const { return taken_; }
  Failure refusal(std::string_view part) const { return past_limit(part, "what it holds", limit_); }

 private:
  uint64_t limit_;
  uint64_t taken_ = 0;
  bool exceeded_ = false;
};

// Sorts by `name_of(item)`. Of equal names the last stays, as in the Python dictionaries that LNT reads into.
template <class Item, class NameOf>
void keep_last_by_name(std::vector<Item>& items, NameOf name_of) {
  const auto before = [&](const Item& a, const Item& b) { return name_of(a) < name_of(b); };
  const auto out_of_order = [&](const Item& a, const Item& b) { return !before(a, b); };
  if (std::adjacent_find(items.begin(), items.end(), out_of_order) == items.end()) return;
  std::reverse(items.begin(), items.end());
  std::stable_sort(items.begin(), items.end(), before);
  items.erase(std::unique(items.begin(), items.end(), out_of_order), items.end());
}

template <class Item>
void keep_last_by_name(std::vector<Item>& items) {
  keep_last_by_name(items, [](const Item& item) { return std::string_view(item.name); });
}

std::vector<std::string> names_of(const std::vector<Counter>& counters);

struct FunctionWithCode {
  Function function;
  Code code;
};

// Adds them to a document that has none, by the rule of keep_last_by_name().
void set_functions(Document& document, std::vector<FunctionWithCode> functions);

}  // namespace ingle::lnt
