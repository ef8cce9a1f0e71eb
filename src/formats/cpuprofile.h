// V8's .cpuprofile and .heapprofile, and the CPU profiles within a Chrome trace.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_cpuprofile(std::string_view start);
Result<Profile> read_cpuprofile(Input& input, const Limits& limits);

}  // namespace ingle
