#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ingle {

// Takes a line apart from left to right. Blanks before each part are passed over, and what does not match is left.
class LineScanner {
 public:
  explicit LineScanner(std::string_view line) : rest_(line) { skip_blanks(); }

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  // A space in `words` stands for any number of blanks.
  bool take(std::string_view words) {
    LineScanner ahead = *this;
    for (const char wanted : words) {
      if (wanted == ' ') {
        ahead.skip_blanks();
      } else if (ahead.rest_.starts_with(wanted)) {
        ahead.rest_.remove_prefix(1);
      } else {
        return false;
      }
    }
    *this = LineScanner(ahead.rest_);
    return true;
  }

  // Up to the next blank.
  std::string_view word() {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(" \t"));
    *this = LineScanner(rest_.substr(taken.size()));
    return taken;
  }

  std::optional<int64_t> integer() { return number<int64_t>(0, 10); }

  // With or without "0x".
  std::optional<uint64_t> hex() { return number<uint64_t>(rest_.starts_with("0x") ? 2 : 0, 16); }

  // With "0x".
  std::optional<uint64_t> address() { return rest_.starts_with("0x") ? hex() : std::nullopt; }

 private:
  void skip_blanks() {
    while (!rest_.empty() && (rest_.front() == ' ' || rest_.front() == '\t')) rest_.remove_prefix(1);
  }

  template <class T>
  std::optional<T> number(size_t prefix, int base) {
    T value = 0;
    const auto [end, error] = std::from_chars(rest_.data() + prefix, rest_.data() + rest_.size(), value, base);
    if (error != std::errc()) return {};
    *this = LineScanner(rest_.substr(end - rest_.data()));
    return value;
  }

  std::string_view rest_;
};

}  // namespace ingle
