#pragma once

#include <string>
#include <vector>

#include "base/limits.h"
#include "native/local_binaries.h"
#include "profile/profile.h"

namespace ingle {

// Adds files up, each in the spelling of the last. Its warnings list the matches, which are found in the given type.
Result<Profile> load_matched(const std::vector<std::string>& sources, const std::string& type, const Limits& limits,
                             native::LocalBinaries& binaries, const std::string& server);

}  // namespace ingle
