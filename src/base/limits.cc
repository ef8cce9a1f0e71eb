#include "base/limits.h"

#include <fmt/core.h>

namespace ingle {

Failure over_limit(std::string_view what, uint64_t limit, std::string_view name) {
  const std::string_view unit = name.ends_with("_bytes") ? " bytes" : "";
  return fail(Fault::kTooLarge, fmt::format("{} is over the limit of {}{} ({})", what, limit, unit, name));
}

Failure too_many_frames(const Limits& limits) {
  return over_limit("the number of frames", limits.max_profile_frames, "max_profile_frames");
}

}  // namespace ingle
