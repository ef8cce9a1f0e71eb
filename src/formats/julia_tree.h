// The tree that Julia's Profile.print writes.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_julia_tree(std::string_view start);
Result<Profile> read_julia_tree(Input& input, const Limits& limits);

}  // namespace ingle
