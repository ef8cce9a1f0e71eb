// Judges source by its layout alone, so that it works for any language.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ingle {

// What a profile says of a function.
struct FunctionClues {
  std::string name;
  std::string file;
  int64_t start_line = 0;      // Zero if it is unknown.
  std::vector<int64_t> lines;  // Those that have a value: positive, and in order.
};

// Both ends are included.
struct LineRange {
  int64_t first = 1;
  int64_t last = 0;

  bool operator==(const LineRange&) const = default;
};

class SourceText {
 public:
  // Takes UTF-8 or UTF-16, with LF or CRLF. Nothing for a binary file.
  static std::optional<SourceText> parse(std::string_view bytes);

  int64_t line_count() const { return static_cast<int64_t>(ends_.size()); }

  // Counted from 1, and without its line end. Empty outside the file.
  std::string_view line(int64_t number) const;

  // Why this seems not to be the text that was profiled. Empty if it fits.
  std::string mismatch(const FunctionClues& function) const;
  // The same, less what inlined code would explain. mismatch() is for choosing a file, and this for warning of one.
  std::string likely_mismatch(const FunctionClues& function) const;

  // The lines of the function, as far as the file has them. They cover all of `function.lines`.
  LineRange extent(const FunctionClues& function) const;

  // The same, but it ends with the function, whatever later lines the clues have.
  LineRange own_extent(FunctionClues function) const;

 private:
  std::string line_without_code(const FunctionClues& function) const;
  int64_t find_declaration(const FunctionClues& function, const std::string& word) const;
  int64_t find_block(int64_t inner) const;
  int64_t find_end(int64_t start, int64_t last_known) const;
  void drop_lines_of_others(FunctionClues& function) const;
  bool declares(int64_t number, const std::string& word, bool is_go) const;

  std::string text_;
  std::vector<size_t> ends_;  // Where each line's '\n' is.
};

}  // namespace ingle
