#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/limits.h"

namespace ingle::native {

// `binaries` in a server's configuration.
struct BinarySettings {
  std::vector<std::string> debug_folders;
  uint64_t memory_bytes = 1024 * kMiB;  // Half for open binaries, and half for the stacks that they name.
};

}  // namespace ingle::native
