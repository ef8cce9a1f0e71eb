#include "analysis/function_search.h"

#include <algorithm>

#include "base/text.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMaxNearNames = 5;

// Letters and digits only, in lower case, so that "main.T.run" is like "main.(*T).Run".
std::string plain(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char c) { return !is_letter(c) && !is_digit(c) && (c & 0x80) == 0; });
  return letters;
}

}  // namespace

FunctionSearch::FunctionSearch(std::string_view text, bool exact)
    : text_(text),
      exact_(exact),
      place_(parse_place(exact ? text_ : demangle(text).value_or(text_))),
      pattern_(Pattern::compile(exact ? "" : text)) {}

bool FunctionSearch::allows(const Place& place) const {
  return !exact_ || place.function == text_ || place.file == place_.file;
}

bool FunctionSearch::matches(std::string_view name) const {
  if (name == place_.function || name == text_) return true;
  if (exact_) return false;
  if (name.find(text_) != kNone || (pattern_ && pattern_->matches(name))) return true;
  const bool may_be_short_form = text_.find_first_of("<[(:") != kNone;
  return may_be_short_form && display_name(name) == text_;
}

std::vector<std::string> FunctionSearch::near_names(const std::vector<std::string>& names) const {
  std::vector<std::string> near;
  const auto take = [&](auto is_near) {
    for (size_t i = 0; i < names.size() && near.size() < kMaxNearNames; ++i) {
      if (is_near(i) && std::find(near.begin(), near.end(), names[i]) == near.end()) near.push_back(names[i]);
    }
  };
  const std::string wanted = plain(text_);
  if (wanted.empty()) return near;
  take([&](size_t i) { return plain(names[i]).find(wanted) != kNone; });
  if (!near.empty()) return near;

  std::vector<std::string> words;
  words.reserve(names.size());
  for (const std::string& name : names) words.push_back(plain(declared_name(name)));
  const std::string own_word = plain(declared_name(text_));
  const auto word = closest_word(own_word.empty() ? wanted : own_word, words);
  if (word && !word->empty()) take([&](size_t i) { return words[i] == *word; });
  return near;
}

}  // namespace ingle
