#include "collect/metrics/exposition.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace ingle {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// Dots and hyphens belong in quotes, but exporters that are written by hand leave those out.
bool in_name(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == ':' || c == '.' || c == '-'; }

template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken = text.substr(0, std::find_if_not(text.begin(), text.end(), test) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::optional<double> parse_exposed_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = NAN;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
  return number;
}

bool ExpositionReader::next() {
  while (!text_.empty()) {
    rest_ = line_ = text_.substr(0, text_.find('\n'));
    text_.remove_prefix(std::min(line_.size() + 1, text_.size()));
    ++line_number_;
    name_ = type_ = {};
    labels_.clear();
    unescaped_.clear();
    expected_ = nullptr;
    if (take('#')) {
      if (read_type()) return true;
    } else if (!rest_.empty()) {
      peek() == '{' ? read_labels() : void(name_ = plain_name());
      return true;
    }
  }
  return false;
}

bool ExpositionReader::read_type() {
  if (word() != "TYPE") return false;
  name_ = peek() == '"' ? quoted() : word();
  type_ = word();
  return !type_.empty();
}

Result<double> ExpositionReader::read_sample() {
  if (expected_ == nullptr && peek() == '{') read_labels();
  if (expected_ == nullptr && name_.empty()) expected_ = "the name of a metric";
  const std::optional<double> value = parse_exposed_number(word());
  if (expected_ == nullptr && !value) expected_ = "a number as the value";
  if (const std::string_view stamp = word();
      !stamp.empty() && !stamp.starts_with('#') && !parse_exposed_number(stamp)) {
    if (expected_ == nullptr) expected_ = "a time stamp or nothing after the value";
  }
  if (expected_ == nullptr) return *value;
  return fail(Fault::kBadInput,
              fmt::format("line {}: expected {} in {}", line_number_, expected_, in_quotes(trim(line_))));
}

void ExpositionReader::read_labels() {
  take('{');
  while (!take('}')) {
    if (read_label() && (take(',') || peek() == '}')) continue;
    if (expected_ == nullptr) expected_ = "labels such as {name=\"value\",other=\"value\"}";
    return;
  }
}

// A name in quotes with no value is that of the metric.
bool ExpositionReader::read_label() {
  const bool is_quoted = peek() == '"';
  const std::string_view label = is_quoted ? quoted() : plain_name();
  if (!take('=')) {
    if (!is_quoted || !name_.empty()) return false;
    name_ = label;
    return true;
  }
  if (label.empty() || peek() != '"') return false;
  labels_.emplace_back(label, quoted());
  return true;
}

std::string_view ExpositionReader::plain_name() {
  return take_while(rest_, [](char c) { return in_name(c); });
}

// The escapes are \\, \" and \n. Any other backslash stands for itself.
std::string_view ExpositionReader::quoted() {
  rest_.remove_prefix(1);
  const std::string_view plain = take_while(rest_, [](char c) { return c != '"' && c != '\\'; });
  if (rest_.starts_with('"')) {
    rest_.remove_prefix(1);
    return plain;
  }
  if (unescaped_.capacity() < line_.size()) unescaped_.reserve(line_.size());  // So that earlier views stay valid.
  const size_t start = unescaped_.size();
  unescaped_ += plain;
  while (!rest_.empty() && rest_[0] != '"') {
    const char after = rest_.size() > 1 && rest_[0] == '\\' ? rest_[1] : '\0';
    const bool is_escape = after == 'n' || after == '"' || after == '\\';
    unescaped_ += !is_escape ? rest_[0] : after == 'n' ? '\n' : after;
    rest_.remove_prefix(is_escape ? 2 : 1);
  }
  if (!take('"')) expected_ = "a closing quote";
  return std::string_view(unescaped_).substr(start);
}

// These three skip blanks first.

std::string_view ExpositionReader::word() {
  peek();
  return take_while(rest_, [](char c) { return !is_blank(c); });
}

char ExpositionReader::peek() {
  take_while(rest_, [](char c) { return is_blank(c); });
  return rest_.empty() ? '\0' : rest_[0];
}

bool ExpositionReader::take(char c) {
  if (peek() != c) return false;
  rest_.remove_prefix(1);
  return true;
}

}  // namespace ingle
