// What must hold for the outcome of every reader.
#pragma once

#include "base/limits.h"
#include "base/result.h"
#include "profile/profile.h"

namespace ingle::fuzz {

// A failure must blame the input, in words that are safe to print. A profile must keep the promises of profile.h, and
// have the same content once it is written as pprof and read again.
Status check_outcome(const Result<Profile>& outcome, const Limits& limits);

}  // namespace ingle::fuzz
