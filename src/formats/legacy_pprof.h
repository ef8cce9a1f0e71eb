// The formats that came before pprof's protobuf.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_legacy_pprof(std::string_view start);
Result<Profile> read_legacy_pprof(Input& input, const Limits& limits);

}  // namespace ingle
