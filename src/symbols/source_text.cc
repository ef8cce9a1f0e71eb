#include "symbols/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "symbols/place.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;

// Outside Go, a function's start line may be that of a decorator above its name, or of the brace below it.
constexpr int64_t kStartSlack = 6;

size_t indent_of(std::string_view line) {
  size_t width = 0;
  for (const char c : line.substr(0, line.find_first_not_of(" \t"))) width += c == '\t' ? 8 - width % 8 : 1;
  return width;
}

bool is_blank_or_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with("//") || line.starts_with("# ");
}

// Whether the line may stand as far left as a declaration, and yet be inside the function.
bool is_outdented_part(std::string_view line) {
  line = trim(line);
  const bool is_label = line.ends_with(':') && line.find(' ') == kNone;
  return is_blank_or_comment(line) || is_label || line.find_first_of("{#") == 0 || line.starts_with("where") ||
         line.starts_with("rescue") || (line.starts_with(')') && (line.ends_with('{') || line.ends_with(':')));
}

bool is_closing(std::string_view line) { return trim(line).starts_with('}') || trim(line) == "end"; }

bool starts_declaration(std::string_view line) {
  const auto words = {"func ", "def ", "async def ", "class ", "fn ", "pub ", "function "};
  return std::any_of(words.begin(), words.end(), [&](const char* word) { return trim(line).starts_with(word); });
}

bool holds_word(std::string_view line, std::string_view word) {
  const auto is_part = [&](size_t i) { return i < line.size() && (is_letter(line[i]) || is_digit(line[i])); };
  for (size_t i = line.find(word); i != kNone; i = line.find(word, i + 1)) {
    if (!is_part(i - 1) && !is_part(i + word.size())) return true;
  }
  return false;
}

// perf gives the lines of inlined code, from whatever file, to the function that it was inlined into. A profile that
// knows where functions start keeps them apart.
bool may_have_lines_of_others(const FunctionClues& function) {
  constexpr auto kNative =
      std::to_array<std::string_view>({".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".tcc", ".rs"});
  const auto is_its_kind = [&](std::string_view end) { return function.file.ends_with(end); };
  return function.start_line == 0 &&
         (std::any_of(kNative.begin(), kNative.end(), is_its_kind) || function.file.find("/c++/") != kNone);
}

int64_t first_line(const FunctionClues& function) {
  return function.lines.empty() ? function.start_line : function.lines.front();
}

}  // namespace

std::optional<SourceText> SourceText::parse(std::string_view bytes) {
  SourceText source;
  std::string& text = source.text_ = to_utf8(bytes);
  if (text.find('\0') != kNone) return {};
  if (!text.ends_with('\n')) text += '\n';
  for (size_t end = text.find('\n'); end != kNone; end = text.find('\n', end + 1)) source.ends_.push_back(end);
  return source;
}

std::string_view SourceText::line(int64_t number) const {
  if (number < 1 || number > line_count()) return {};
  const size_t start = number == 1 ? 0 : ends_[number - 2] + 1;
  const std::string_view text = std::string_view(text_).substr(start, ends_[number - 1] - start);
  return text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0));
}

bool SourceText::declares(int64_t number, const std::string& word, bool is_go) const {
  if (!is_go) return holds_word(line(number), word);
  if (!line(number).starts_with("func")) return false;
  for (int64_t above = number - 1; line(above).starts_with("//"); --above) {
    if (line(above).starts_with("//go:linkname")) return true;  // It goes by another name.
  }
  return holds_word(line(number), word);
}

// Zero if the function is not declared where it should be.
int64_t SourceText::find_declaration(const FunctionClues& function, const std::string& word) const {
  const bool is_go = function.file.ends_with(".go");
  if (function.start_line > 0) {
    const int64_t start = std::min(function.start_line, line_count() + 1);
    for (int64_t distance = 0; distance <= (is_go ? 0 : kStartSlack); ++distance) {
      if (declares(start + distance, word, is_go)) return start;
      if (declares(start - distance, word, is_go)) return start - distance;
    }
    return 0;
  }
  // Upwards, through the blocks around the first line. That line itself may be a recursive call.
  const int64_t first = std::min(first_line(function), line_count());
  size_t indent = indent_of(line(first)) + (is_closing(line(first)) || is_outdented_part(line(first)) ? 1 : 0);
  int64_t mention = declares(first, word, is_go) ? first : 0;
  for (int64_t number = first - 1; number > 0; --number) {
    const std::string_view text = line(number);
    if (is_blank_or_comment(text)) continue;
    const bool encloses = indent_of(text) < indent && !is_outdented_part(text);
    if (declares(number, word, is_go)) {
      if (encloses) return number;
      if (mention == 0 && !is_go) mention = number;
    }
    if (encloses) indent = indent_of(text);
  }
  return mention;
}

// The line that opens the block around line `inner`, or else that line itself.
int64_t SourceText::find_block(int64_t inner) const {
  for (int64_t number = inner - 1; number > 0; --number) {
    if (!is_outdented_part(line(number)) && indent_of(line(number)) < indent_of(line(inner))) return number;
  }
  return inner;
}

int64_t SourceText::find_end(int64_t start, int64_t last_known) const {
  const size_t indent = indent_of(line(start));
  int64_t end = last_known;
  for (int64_t number = last_known + 1; number <= line_count(); ++number) {
    const std::string_view text = line(number);
    if (is_outdented_part(text)) continue;
    if (indent_of(text) <= indent) return is_closing(text) && indent_of(text) == indent ? number : end;
    end = number;
  }
  return end;
}

std::string SourceText::mismatch(const FunctionClues& function) const {
  const int64_t last = std::max(function.start_line, function.lines.empty() ? 0 : function.lines.back());
  if (last > line_count()) return fmt::format("it ends at line {}, and the profile has line {}", line_count(), last);
  const std::string word = declared_name(function.name);
  if (word.empty() || last == 0) return "";
  if (find_declaration(function, word) == 0) {
    return function.start_line > 0 ? fmt::format("{} does not start at line {}", word, function.start_line)
                                   : fmt::format("line {} is not in {}", first_line(function), word);
  }
  return line_without_code(function);
}

std::string SourceText::likely_mismatch(const FunctionClues& function) const {
  const bool has_all_lines = function.lines.empty() || function.lines.back() <= line_count();
  return has_all_lines && may_have_lines_of_others(function) ? line_without_code(function) : mismatch(function);
}

std::string SourceText::line_without_code(const FunctionClues& function) const {
  for (const int64_t number : function.lines) {
    if (is_blank_or_comment(line(number))) return fmt::format("line {} has a cost and no code", number);
  }
  return "";
}

LineRange SourceText::extent(const FunctionClues& function) const {
  const int64_t first = first_line(function);
  if (first == 0 || first > line_count()) return {};
  const std::string word = declared_name(function.name);
  int64_t start = word.empty() ? 0 : find_declaration(function, word);
  if (start == 0) start = function.start_line;
  const int64_t last = std::min(std::max(first, function.lines.empty() ? 0 : function.lines.back()), line_count());
  if (start == 0 || start > last) start = find_block(first);
  return {std::min(start, first), find_end(start, last)};
}

// Those before the first that is in the function.
void SourceText::drop_lines_of_others(FunctionClues& function) const {
  constexpr size_t kMaxTries = 100;
  const std::string word = declared_name(function.name);
  std::vector<int64_t>& lines = function.lines;
  for (size_t i = 0; !word.empty() && i < std::min(lines.size(), kMaxTries); ++i) {
    if (find_declaration({function.name, function.file, 0, {lines[i]}}, word) == 0) continue;
    lines.erase(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(i));
    return;
  }
}

LineRange SourceText::own_extent(FunctionClues function) const {
  if (may_have_lines_of_others(function)) drop_lines_of_others(function);
  const LineRange all = extent(function);
  // Where the start is a guess, it may be that of a block inside the function.
  const std::string word = declared_name(function.name);
  const bool is_sure = function.start_line > 0 || (!word.empty() && holds_word(line(all.first), word));
  const size_t indent = is_sure ? indent_of(line(all.first)) : 0;
  bool in_head = trim(line(all.first)).starts_with('@') || trim(line(all.first)).starts_with("#[");
  for (int64_t number = all.first + 1; number <= all.last; ++number) {
    const std::string_view text = line(number);
    if (indent_of(text) > indent) continue;
    if (is_closing(text) && !trim(text).ends_with('{')) return {all.first, number};
    if (starts_declaration(text) && !std::exchange(in_head, false)) return {all.first, number - 1};
  }
  return all;
}

}  // namespace ingle
