#include "formats/lines.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {

std::optional<std::string_view> LineReader::next() {
  if (rest_.empty()) {
    const Result<std::string_view> lines = input_.next_lines();
    if (!lines) status_ = in_context(fmt::format("line {}", number_ + 1), Status(Failure(lines.error())));
    if (!lines || lines->empty()) return {};
    rest_ = *lines;
  }
  line_ = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
  line_ = line_.substr(0, line_.find_last_not_of(" \t\r") + 1);
  ++number_;
  return line_;
}

void LineReader::skip() {
  if (skipped_++ == 0) first_skipped_ = fmt::format("line {}: {}", number_, in_quotes(line_));
}

Failure LineReader::broken(std::string_view cause) const {
  return fail(Fault::kBadInput, fmt::format("line {}: {}", number_, cause));
}

Status LineReader::finish(SampleBuilder& samples) {
  if (skipped_ == 1) samples.warn("skipped " + first_skipped_);
  if (skipped_ > 1) samples.warn(fmt::format("skipped {} lines, the first being {}", skipped_, first_skipped_));
  return status_;
}

}  // namespace ingle
