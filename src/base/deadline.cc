#include "base/deadline.h"

#include <fmt/core.h>

namespace ingle {

Deadline::Deadline(Nanos length, std::function<bool()> abandoned)
    : length_(length), started_(steady_now()), abandoned_(std::move(abandoned)) {}

Status Deadline::check() {
  constexpr Nanos kAskEvery = 20 * kMillisecond;
  if (length_ == 0 && !abandoned_) return {};
  const Nanos now = steady_now();
  if (length_ != 0 && now - started_ > length_) {
    return fail(
        Fault::kUnavailable,
        fmt::format("the query took more than {} (max_query_seconds); ask for a shorter time or fewer processes",
                    format_duration(length_)));
  }
  if (!abandoned_ || (asked_ != 0 && now - asked_ < kAskEvery)) return {};
  if (abandoned_()) return fail(Fault::kUnavailable, "the work was cancelled");
  asked_ = now;
  return {};
}

}  // namespace ingle
