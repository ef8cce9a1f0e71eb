// JSON that people edit. simdjson cannot say on which line a value or a mistake is, so this reads it itself.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "base/text.h"
#include "settings/setting_tree.h"

namespace ingle {
namespace {

using Shape = SettingNode::Shape;

bool is_number(std::string_view word) {
  double value = 0;
  const char* end = word.data() + word.size();
  return !word.empty() && is_digit(word.back()) && std::from_chars(word.data(), end, value).ptr == end;
}

class JsonReader {
 public:
  explicit JsonReader(std::string_view text) : rest_(text) {}

  Result<SettingNode> read_document() {
    INGLE_ASSIGN(SettingNode root, read_value(0));
    skip_space();
    if (!rest_.empty()) return expected("the end");
    return root;
  }

 private:
  Failure mistake(std::string_view cause) const {
    return fail(Fault::kUsage, fmt::format("line {}: {}", line_, cause));
  }

  Failure expected(std::string_view what) const {
    const std::string found =
        rest_.empty() ? "the text ends" : "found " + in_quotes(rest_.substr(0, rest_.find_first_of("\r\n", 1)));
    return mistake(fmt::format("this is not valid JSON: expected {}, but {}", what, found));
  }

  void skip_space() {
    const std::string_view space = rest_.substr(0, rest_.find_first_not_of(" \t\r\n"));
    line_ += static_cast<int>(std::count(space.begin(), space.end(), '\n'));
    rest_.remove_prefix(space.size());
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool take_token(std::string_view token) {
    skip_space();
    return take(token);
  }

  Result<SettingNode> read_value(int depth) {
    if (depth > kMaxSettingDepth || ++nodes_ > kMaxSettingNodes)
      return mistake("this is nested too deep, or too large");
    skip_space();
    SettingNode node{.shape = Shape::kText, .line = line_};
    if (take("[")) {
      INGLE_TRY(read_list(depth, node));
    } else if (take("{")) {
      INGLE_TRY(read_map(depth, node));
    } else if (take("\"")) {
      INGLE_ASSIGN(node.text, read_string());
    } else {
      INGLE_TRY(read_word(node));
    }
    return node;
  }

  Status read_word(SettingNode& node) {
    node.text = rest_.substr(0, rest_.find_first_of(" \t\r\n,]}"));
    if (node.text == "null") node.shape = Shape::kNull;
    if (node.shape != Shape::kNull && node.text != "true" && node.text != "false" && !is_number(node.text)) {
      return expected("a value");
    }
    rest_.remove_prefix(node.text.size());
    return {};
  }

  Status read_list(int depth, SettingNode& list) {
    list.shape = Shape::kList;
    while (!take_token("]")) {
      if (!list.children.empty() && !take(",")) return expected("a comma or ]");
      INGLE_ASSIGN(list.children.emplace_back(), read_value(depth + 1));
    }
    return {};
  }

  Status read_map(int depth, SettingNode& map) {
    map.shape = Shape::kMap;
    std::set<std::string> keys;
    while (!take_token("}")) {
      if (!keys.empty() && !take(",")) return expected("a comma or }");
      if (!take_token("\"")) return expected("a key in double quotes");
      INGLE_ASSIGN(std::string key, read_string());
      if (!keys.insert(key).second) return mistake(fmt::format("{} is given twice", in_quotes(key)));
      if (!take_token(":")) return expected("a colon");
      INGLE_ASSIGN(map.children.emplace_back(), read_value(depth + 1));
      map.children.back().key = std::move(key);
    }
    return {};
  }

  // After the opening quote.
  Result<std::string> read_string() {
    std::string text;
    while (!take("\"")) {
      if (rest_.empty() || static_cast<uint8_t>(rest_[0]) < ' ') return expected("a closing quote");
      if (take("\\")) {
        INGLE_TRY(read_escape(text));
        continue;
      }
      const size_t length = utf8_length(rest_);
      if (length == 0) return mistake("this is not UTF-8; save the file in that encoding");
      text += rest_.substr(0, length);
      rest_.remove_prefix(length);
    }
    return text;
  }

  // After the backslash.
  Status read_escape(std::string& text) {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; i < kLetters.size(); ++i) {
      if (!take(kLetters.substr(i, 1))) continue;
      text += kMeanings[i];
      return {};
    }
    std::optional<uint32_t> code = take_code_unit("u");
    if (!code) return expected("an escape after the backslash");
    if (*code >= 0xD800 && *code < 0xDC00) {
      const uint32_t low = take_code_unit("\\u").value_or(0);
      if (low < 0xDC00 || low > 0xDFFF) return expected("the second half of a surrogate pair");
      code = 0x10000 + ((*code - 0xD800) << 10) + (low - 0xDC00);
    }
    append_utf8(text, *code);
    return {};
  }

  std::optional<uint32_t> take_code_unit(std::string_view prefix) {
    constexpr size_t kDigits = 4;
    uint32_t unit = 0;
    if (!take(prefix) || rest_.size() < kDigits) return {};
    if (std::from_chars(rest_.data(), rest_.data() + kDigits, unit, 16).ptr != rest_.data() + kDigits) return {};
    rest_.remove_prefix(kDigits);
    return unit;
  }

  std::string_view rest_;
  int line_ = 1;
  size_t nodes_ = 0;
};

}  // namespace

Result<SettingNode> parse_json(std::string_view json) { return JsonReader(to_utf8(json)).read_document(); }

}  // namespace ingle
