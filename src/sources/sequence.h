#pragma once

#include <string>
#include <vector>

#include "base/limits.h"
#include "base/result.h"

namespace ingle {

struct NamedBytes {
  std::string name;   // For messages.
  std::string bytes;  // As they were read, compressed or not.
};

// Reads successive pprof profiles of one process, and orders them by their own time stamps. A profile with no stamp,
// or a damaged one, keeps its place in the order given.
Result<std::vector<NamedBytes>> load_sequence(const std::vector<std::string>& sources, const Limits& limits);

}  // namespace ingle
