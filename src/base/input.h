#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"

namespace ingle {

// The content of one file, as a reader of a format sees it. Use either whole() or next_lines(), and only once through.
class Input {
 public:
  // `bytes` must outlive the result.
  static Result<Input> of_bytes(std::string_view bytes, const Limits& limits);

  // Its first 64 KiB at least, or all of it. It lasts until the content is read.
  std::string_view start() const { return rest(); }

  // All of it, followed in memory by nothing in particular.
  Result<std::string_view> whole() { return rest(); }

  // The next run of whole lines, or nothing at the end. It lasts until the next call.
  Result<std::string_view> next_lines();

 private:
  std::string_view rest() const { return done_ ? std::string_view() : content_; }

  std::string content_;
  bool done_ = false;
};

}  // namespace ingle
