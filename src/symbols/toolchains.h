#pragma once

#include <string>
#include <vector>

#include "symbols/source_path.h"

namespace ingle {

// The folders of this machine that hold the source of `origin`, by the environment and by `go env`. They may not exist.
std::vector<std::string> toolchain_folders(Origin origin);

}  // namespace ingle
