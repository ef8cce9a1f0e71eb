// The file that `perf record` writes, or its output to a pipe. The parts of the reader are in perf/.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_perf_data(std::string_view start);

// Frames have a mapping, its build id and an offset in its file, and no names. No other file is opened.
Result<Profile> read_perf_data(Input& input, const Limits& limits);

}  // namespace ingle
