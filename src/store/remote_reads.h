// What those who read a shelf need because it may be remote.
#pragma once

#include "store/shelf.h"

namespace ingle {

// How the failure of a read ends that has run out of patience.
inline constexpr std::string_view kNotAtHand = "it has not come from S3 yet; try again";

template <class T>
bool is_not_at_hand(const Result<T>& result) {
  return !result && result.error().fault == Fault::kUnavailable && result.error().message.ends_with(kNotAtHand);
}

// Runs `read`, which reads from `file` and checks what it gets. Damage may lie in a copy, or have come about on the
// way, so it counts only if it is found in the file itself.
template <class Read>
auto read_afresh_if_damaged(ShelfReader& file, Read read) -> decltype(read()) {
  auto result = read();
  if (result || result.error().fault != Fault::kInternal || !file.forget_copies()) return result;
  return read();
}

}  // namespace ingle
