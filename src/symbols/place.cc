#include "symbols/place.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "symbols/short_name.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;

// "_[k]", "_[j]" and their like say what kind of frame it is.
std::string_view without_mark(std::string_view text) {
  const bool marked = text.size() > 4 && text.substr(text.size() - 4).starts_with("_[") && text.ends_with(']');
  return text.substr(0, text.size() - (marked ? 4 : 0));
}

// Takes ":123" off the end of `text`.
std::optional<int64_t> take_number(std::string_view& text) {
  const size_t colon = text.find_last_not_of("0123456789");
  if (colon == kNone || text[colon] != ':') return {};
  const auto number = parse_integer(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

std::optional<Place> split_at(std::string_view text, size_t place, size_t length, int64_t line) {
  if (place == kNone || place == 0 || place + length == text.size()) return {};
  return Place{std::string(text.substr(0, place)), std::string(text.substr(place + length)), line};
}

std::optional<Place> split_place(std::string_view text) {
  const bool bracketed = text.ends_with(')');
  text.remove_suffix(bracketed ? 1 : 0);
  auto line = take_number(text);
  if (!line) return {};
  if (const auto before_column = take_number(text)) line = before_column;

  if (bracketed) return split_at(text, text.find(" ("), 2, *line);
  for (const std::string_view separator : {" at ", " - "}) {
    if (auto place = split_at(text, text.find(separator), separator.size(), *line)) return place;
  }
  if (const size_t end = text.rfind(".py:"); end != kNone) {
    return Place{std::string(text.substr(end + 4)), std::string(text.substr(0, end + 3)), *line};
  }
  const size_t space = text.rfind(' ');
  if (text.find('.', space + 1) == kNone) return {};
  return space == kNone ? Place{std::string(text), "", *line} : split_at(text, space, 1, *line);
}

// Names that a compiler makes up, with or without a number after them.
bool is_made_up(std::string_view word) {
  word = word.substr(0, word.find_last_not_of("0123456789") + 1);
  const auto names = {"", "func", "gowrap", "deferwrap", "init", "operator", "drop_in_place", "anonymous"};
  return std::find(names.begin(), names.end(), word) != names.end();
}

}  // namespace

Place parse_place(std::string_view text) {
  auto place = split_place(without_mark(text));
  return place ? std::move(*place) : Place{std::string(text)};
}

Place place_of(const CallTree& tree, FrameId frame) {
  const Frame& fields = tree.frame(frame);
  if (fields.file == kEmptyString && fields.line == 0) return parse_place(tree.function_name(frame));
  return {tree.function_name(frame), std::string(tree.text(fields.file)), std::max<int64_t>(fields.line, 0)};
}

std::string declared_name(std::string_view function) {
  if (function.find("::operator") != kNone || function.starts_with("operator")) return "";
  const std::string bare = without_arguments(without_mark(function));
  std::string_view word = std::string_view(bare).substr(0, bare.find(" [clone"));
  for (const std::string_view qualifier : {" &&", " &", " const"}) {
    if (word.ends_with(qualifier)) word.remove_suffix(qualifier.size());
  }
  word.remove_prefix(word.find_last_of(".:#") + 1);
  const auto in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '!' || (c & 0x80) != 0; };
  return std::all_of(word.begin(), word.end(), in_word) && !is_made_up(word) ? std::string(word) : "";
}

}  // namespace ingle
