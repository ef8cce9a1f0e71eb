// What the readers of text share: numbered lines, and a count of those that were of no use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/input.h"
#include "profile/sample_builder.h"

namespace ingle {

class LineReader {
 public:
  explicit LineReader(Input& input) : input_(input) {}

  // The next line, without its line end and trailing blanks. It lasts until the next call. After the last line, or
  // when reading fails, there is nothing: finish() tells the two apart.
  std::optional<std::string_view> next();

  // Of the line that next() gave last, counting from 1.
  uint64_t number() const { return number_; }

  // Counts that line as skipped.
  void skip();

  // "line N: `cause`", as a kBadInput failure.
  Failure broken(std::string_view cause) const;

  // Fails if reading did. Otherwise it warns of the skipped lines, and quotes the first.
  Status finish(SampleBuilder& samples);

 private:
  Input& input_;
  std::string_view rest_;
  std::string_view line_;
  uint64_t number_ = 0;
  uint64_t skipped_ = 0;
  std::string first_skipped_;
  Status status_;
};

}  // namespace ingle
