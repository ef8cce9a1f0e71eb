// The first step of every command that reads profiles.
#pragma once

#include "base/limits.h"
#include "cli/commands.h"
#include "profile/profile.h"

namespace ingle {

Result<Limits> limits_of(const ReadOptions& options);

// The sum of the sources. Its warnings are printed.
Result<Profile> read_sources(const ReadOptions& options);

}  // namespace ingle
