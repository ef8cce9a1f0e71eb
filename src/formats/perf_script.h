// The text of `perf script`.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_perf_script(std::string_view start);
Result<Profile> read_perf_script(Input& input, const Limits& limits);

// Frames that have a symbol keep their address too.
Result<Profile> read_perf_script_with_addresses(Input& input, const Limits& limits);

}  // namespace ingle
