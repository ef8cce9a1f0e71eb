#include "base/input.h"

#include "base/gzip.h"

namespace ingle {

Result<Input> Input::of_bytes(std::string_view bytes, const Limits& limits) {
  Gzip gzip;
  Input input;
  INGLE_ASSIGN(input.content_, gzip.expand(bytes, limits.max_profile_bytes));
  return input;
}

Result<std::string_view> Input::next_lines() {
  const std::string_view lines = rest();
  done_ = true;
  return lines;
}

}  // namespace ingle
