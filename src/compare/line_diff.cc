#include "compare/line_diff.h"

#include <algorithm>
#include <iterator>

#include "base/hash.h"
#include "base/text.h"

namespace ingle {
namespace {

constexpr int64_t kMostLines = 2000;

bool in_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || static_cast<uint8_t>(c) > 127; }

// Calls `visit` for each word, number and other sign.
template <class Visit>
void for_tokens(std::string_view line, Visit visit) {
  for (line = trim(line); !line.empty(); line = trim(line)) {
    const size_t length = std::max<size_t>(1, std::find_if_not(line.begin(), line.end(), in_word) - line.begin());
    visit(line.substr(0, length));
    line.remove_prefix(length);
  }
}

// A longest common subsequence, in which a line with no word counts for less: closing braces are everywhere.
void add_common(Both<const SourceText*> texts, Both<LineRange> ranges, std::vector<Both<int64_t>>& pairs) {
  Both<std::vector<std::string_view>> lines;
  for (size_t side = 0; side < 2; ++side) {
    if (ranges[side].last - ranges[side].first >= kMostLines) return;
    for (int64_t line = ranges[side].first; line <= ranges[side].last; ++line)
      lines[side].push_back(trim(texts[side]->line(line)));
  }
  const size_t width = lines[1].size() + 1;
  std::vector<uint16_t> best((lines[0].size() + 1) * width);  // Of the two ends that start at [i * width + j].
  for (size_t i = lines[0].size(); i-- > 0;) {
    const int worth = std::any_of(lines[0][i].begin(), lines[0][i].end(), in_word) ? 4 : 1;
    for (size_t j = lines[1].size(); j-- > 0;) {
      const int paired = lines[0][i] == lines[1][j] ? best[(i + 1) * width + j + 1] + worth : 0;
      best[i * width + j] =
          static_cast<uint16_t>(std::max<int>({paired, best[(i + 1) * width + j], best[i * width + j + 1]}));
    }
  }
  for (size_t i = 0, j = 0; i < lines[0].size() && j < lines[1].size();) {
    if (lines[0][i] == lines[1][j]) {
      pairs.push_back({ranges[0].first + static_cast<int64_t>(i++), ranges[1].first + static_cast<int64_t>(j++)});
    } else {
      ++(best[(i + 1) * width + j] >= best[i * width + j + 1] ? i : j);
    }
  }
}

}  // namespace

std::vector<Both<int64_t>> common_lines(const FunctionSource& first, const FunctionSource& second) {
  LineRange a = first.extent;
  LineRange b = second.extent;
  const auto are_same = [&](int64_t in_first, int64_t in_second) {
    return a.first <= a.last && b.first <= b.last &&
           trim(first.text->line(in_first)) == trim(second.text->line(in_second));
  };
  std::vector<Both<int64_t>> pairs;
  while (are_same(a.first, b.first)) pairs.push_back({a.first++, b.first++});
  while (are_same(a.last, b.last)) pairs.push_back({a.last--, b.last--});
  add_common({first.text.get(), second.text.get()}, {a, b}, pairs);
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

Shingles shingles_of(const FunctionSource& source, std::string_view own_name) {
  Shingles shingles;
  uint64_t before = 0;
  for (int64_t line = source.extent.first; line <= source.extent.last; ++line) {
    for_tokens(source.text->line(line), [&](std::string_view token) {
      const uint64_t hash = token == own_name ? 1 : hash_bytes(token);
      shingles.push_back(hash_words(std::exchange(before, hash), hash));
    });
  }
  std::sort(shingles.begin(), shingles.end());
  return shingles;
}

double text_likeness(const Shingles& a, const Shingles& b) {
  Shingles shared;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(shared));
  return shared.empty() ? 0 : 2.0 * static_cast<double>(shared.size()) / static_cast<double>(a.size() + b.size());
}

bool mentions(const SourceText& text, std::string_view word) {
  bool found = false;
  for (int64_t line = 1; line <= text.line_count() && !found; ++line) {
    if (text.line(line).find(word) != std::string_view::npos)
      for_tokens(text.line(line), [&](std::string_view token) { found |= token == word; });
  }
  return found;
}

}  // namespace ingle
