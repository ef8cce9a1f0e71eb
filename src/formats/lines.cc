#include "formats/lines.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  return line;
}

std::optional<std::string_view> LineReader::next() {
  if (rest_.empty()) {
    const Result<std::string_view> lines = input_.next_lines();
    if (!lines) status_ = in_context(fmt::format("line {}", number_ + 1), Status(Failure(lines.error())));
    if (!lines || lines->empty()) return {};
    rest_ = *lines;
  }
  const bool open_end = rest_.back() != '\n';
  line_ = take_line(rest_);
  if (line_.starts_with("\xEF\xBB\xBF")) line_.remove_prefix(3);  // Where `cat` joined two files.
  unfinished_ = open_end && rest_.empty();
  ++number_;
  return line_;
}

void LineReader::skip(uint64_t number, std::string_view line, uint64_t count) {
  skipped_ += count;
  cut_off_ = cut_off_ || (unfinished_ && number == number_);
  if (number >= first_skipped_number_) return;
  first_skipped_number_ = number;
  first_skipped_ = fmt::format("line {}: {}", number, in_quotes(line));
}

Failure LineReader::broken(std::string_view cause) const {
  return fail(Fault::kBadInput, fmt::format("line {}: {}", number_, cause));
}

Status LineReader::finish(SampleBuilder& samples) {
  if (cut_off_) {
    samples.warn(
        fmt::format("the text seems cut off in line {}; if more should follow, copy or save it again", number_));
  }
  if (skipped_ == 1) samples.warn("skipped " + first_skipped_);
  if (skipped_ > 1) samples.warn(fmt::format("skipped {} lines, the first being {}", skipped_, first_skipped_));
  return status_;
}

}  // namespace ingle
