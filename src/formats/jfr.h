// Java Flight Recorder's files.
#pragma once

#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_jfr(std::string_view start);
Result<Profile> read_jfr(Input& input, const Limits& limits);

namespace jfr {
class Contexts;
}

// Reads an uncompressed recording from an agent. Samples also get the labels of their span and context, and a recording
// with no events is an idle process. `cpu_period` holds until the recording states its own.
Result<Profile> read_agent_jfr(std::string_view file, const jfr::Contexts& contexts, Nanos cpu_period,
                               const Limits& limits);

}  // namespace ingle
