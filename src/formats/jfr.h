// Java Flight Recorder's files.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_jfr(std::string_view start);
Result<Profile> read_jfr(Input& input, const Limits& limits);

}  // namespace ingle
