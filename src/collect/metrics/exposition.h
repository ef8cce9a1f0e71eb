// Reads Prometheus's text format and OpenMetrics text, line by line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace ingle {

// The whole of `text` as a value or a bucket's bound, with NaN and Inf in any case. One out of range is NaN.
std::optional<double> parse_exposed_number(std::string_view text);

// Of a sample that nobody asks about only the name is read. All views last until the next line.
class ExpositionReader {
 public:
  using Label = std::pair<std::string_view, std::string_view>;

  explicit ExpositionReader(std::string_view text) : text_(text) {}

  // Moves to the next # TYPE line or sample, and returns whether there is one.
  bool next();

  // Empty if the line is too malformed to have one.
  std::string_view name() const { return name_; }
  // Empty for a sample.
  std::string_view type() const { return type_; }

  // Reads the rest of a sample, once. Its time stamp and exemplar are passed over. A failure names the line.
  Result<double> read_sample();
  const std::vector<Label>& labels() const { return labels_; }

 private:
  bool read_type();
  void read_labels();
  bool read_label();
  std::string_view plain_name();
  std::string_view quoted();
  std::string_view word();
  char peek();
  bool take(char c);

  std::string_view text_;  // What follows the line.
  size_t line_number_ = 0;
  std::string_view line_;
  std::string_view rest_;  // Of the line.
  std::string_view name_;
  std::string_view type_;
  std::vector<Label> labels_;
  std::string unescaped_;
  const char* expected_ = nullptr;  // What the line lacks, if it is malformed.
};

}  // namespace ingle
