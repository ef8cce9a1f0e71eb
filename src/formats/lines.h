// What the readers of text share: numbered lines, and a count of those that were of no use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/input.h"
#include "profile/sample_builder.h"

namespace ingle {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// Takes the first line off `text`, and returns it without its line end and trailing blanks.
std::string_view take_line(std::string_view& text);

class LineReader {
 public:
  explicit LineReader(Input& input) : input_(input) {}

  // The next line, without its line end and trailing blanks. It lasts until the next call. After the last line, or
  // when reading fails, there is nothing: finish() tells the two apart.
  std::optional<std::string_view> next();

  // Of the line that next() gave last, counting from 1.
  uint64_t number() const { return number_; }

  // That line is the last, and has no line end.
  bool unfinished() const { return unfinished_; }

  // Counts that line as skipped.
  void skip() { skip(number_, line_); }
  // Counts `count` earlier lines, of which this is the first.
  void skip(uint64_t number, std::string_view line, uint64_t count = 1);

  // "line N: `cause`", as a kBadInput failure.
  Failure broken(std::string_view cause) const;

  // Fails if reading did. Otherwise it warns of the skipped lines, and quotes the first. If the last line
  // is among them and unfinished, it warns that the text is cut off.
  Status finish(SampleBuilder& samples);

 private:
  Input& input_;
  std::string_view rest_;
  std::string_view line_;
  uint64_t number_ = 0;
  uint64_t skipped_ = 0;
  uint64_t first_skipped_number_ = UINT64_MAX;
  std::string first_skipped_;
  bool unfinished_ = false;
  bool cut_off_ = false;  // The unfinished line was skipped.
  Status status_;
};

}  // namespace ingle
