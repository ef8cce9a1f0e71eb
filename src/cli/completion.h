#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace ingle {

// What may stand for the last of `words`, which are those after "ingle" up to the cursor. Nothing means a path.
std::vector<std::string> complete(const std::vector<Command>& commands, const std::vector<std::string>& words);

}  // namespace ingle
