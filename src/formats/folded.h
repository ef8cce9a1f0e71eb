// Folded stacks: "root;caller;leaf 12", or with two counts a line as difffolded.pl writes.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_folded(std::string_view start);
Result<Profile> read_folded(Input& input, const Limits& limits);

}  // namespace ingle
