// speedscope's JSON.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_speedscope(std::string_view start);
Result<Profile> read_speedscope(Input& input, const Limits& limits);

}  // namespace ingle
