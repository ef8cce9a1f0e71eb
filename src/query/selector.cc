#include "query/selector.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace ingle {
namespace {

bool in_name(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '-'; }

class Parser {
 public:
  Parser(std::string_view text, bool of_series) : text_(text), of_series_(of_series) {}

  Result<Selector> parse() {
    Selector selector;
    if (at_end()) return selector;
    if (of_series_ && peek() != '{') {
      const size_t start = at_;
      while (at_ < text_.size() && (in_name(text_[at_]) || text_[at_] == ':')) ++at_;
      selector.matchers.push_back({std::string(kProfileNameLabel), std::string(text_.substr(start, at_ - start))});
      if (at_end()) return selector;
    }
    if (!take("{")) {
      return expected(of_series_ ? "NAME or NAME{label=\"value\"}, with no function or operator"
                                 : "{, as in {service_name=\"shop\"}");
    }
    while (!take("}")) {
      INGLE_ASSIGN(selector.matchers.emplace_back(), matcher());
      if (selector.matchers.size() > Selector::kMaxMatchers)
        return mistake(at_, "a selector may have 64 matchers at most");
      if (!take(",") && peek() != '}') return expected(", or }");
    }
    if (!at_end()) return expected("nothing after }");
    return selector;
  }

 private:
  Result<LabelMatcher> matcher() {
    LabelMatcher matcher;
    const bool is_quoted = is_quote(peek());
    INGLE_ASSIGN(matcher.name, name());
    if (of_series_ && is_quoted && (peek() == ',' || peek() == '}'))
      return LabelMatcher{std::string(kProfileNameLabel), matcher.name};
    matcher.negated = peek() == '!';
    const bool is_pattern = take("=~") || take("!~");
    if (!is_pattern && !take("=") && !take("!=")) return expected("=, !=, =~ or !~");
    if (!is_quote(peek())) return expected("a value in quotes");
    const size_t value_start = at_;
    INGLE_ASSIGN(matcher.value, string());
    if (!is_pattern) return matcher;

    Result<Pattern> pattern = Pattern::compile(matcher.value);
    if (!pattern) return mistake(value_start, pattern.error().message);
    matcher.pattern = std::move(*pattern);
    return matcher;
  }

  Result<std::string> name() {
    if (is_quote(peek())) return string();
    const size_t start = at_;
    while (at_ < text_.size() && in_name(text_[at_])) ++at_;
    if (at_ == start) return expected("a label name or }");
    return std::string(text_.substr(start, at_ - start));
  }

  // In double or single quotes with Go's escapes, or in backticks with none.
  Result<std::string> string() {
    const size_t start = at_;
    const char quote = text_[at_++];
    std::string value;
    while (at_ < text_.size() && text_[at_] != quote) {
      const char c = text_[at_++];
      c == '\\' && quote != '`' && at_ < text_.size() ? append_escape(value) : value.push_back(c);
    }
    if (at_++ == text_.size()) return mistake(start, "this quote is never closed");
    return value;
  }

  // An unknown escape stays as it is, so that "\d" and "\." work in a regular expression.
  void append_escape(std::string& value) {
    constexpr std::string_view kEscapes = "abfnrtv\\\"'";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\\"'";
    const char kind = text_[at_];
    const size_t digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    const std::string_view hex = text_.substr(at_ + 1, digits);
    uint32_t code = 0;
    if (const size_t known = kEscapes.find(kind); known != std::string_view::npos) {
      value += kMeanings[known];
      ++at_;
    } else if (digits > 0 &&
               std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr == hex.data() + digits) {
      kind == 'x' ? value.push_back(static_cast<char>(code)) : append_utf8(value, code);
      at_ += 1 + digits;
    } else {
      value += '\\';
    }
  }

  static bool is_quote(char c) { return c == '"' || c == '\'' || c == '`'; }

  // These three skip white space first.
  bool at_end() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ == text_.size();
  }
  char peek() { return at_end() ? '\0' : text_[at_]; }
  bool take(std::string_view token) {
    if (at_end() || !text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  Failure expected(std::string_view what) const { return mistake(at_, fmt::format("expected {}", what)); }

  Failure mistake(size_t position, std::string_view cause) const {
    const std::string place = position < text_.size() ? fmt::format("at character {}, {}", position + 1,
                                                                    in_quotes(text_.substr(position, 20)))
                                                      : "at its end";
    return fail(Fault::kUsage, fmt::format("bad selector {}: {}", place, cause));
  }

  std::string_view text_;
  bool of_series_;
  size_t at_ = 0;
};

std::string in_double_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

}  // namespace

Result<Selector> Selector::parse(std::string_view text) { return Parser(text, false).parse(); }

Result<Selector> Selector::parse_series(std::string_view text) { return Parser(text, true).parse(); }

std::string Selector::text() const {
  std::vector<std::string> parts;
  for (const LabelMatcher& matcher : matchers) {
    const bool plain = !matcher.name.empty() && std::all_of(matcher.name.begin(), matcher.name.end(), in_name);
    const std::string_view sign = matcher.pattern ? (matcher.negated ? "!~" : "=~") : matcher.negated ? "!=" : "=";
    parts.push_back(fmt::format("{}{}{}", plain ? matcher.name : in_double_quotes(matcher.name), sign,
                                in_double_quotes(matcher.value)));
  }
  return fmt::format("{{{}}}", join(parts, ","));
}

std::string_view Selector::service() const {
  for (const LabelMatcher& matcher : matchers) {
    if (matcher.name == kServiceLabel && !matcher.negated && !matcher.pattern) return matcher.value;
  }
  return {};
}

}  // namespace ingle
