#pragma once

#include <string>

#include "native/binary.h"
#include "profile/call_tree.h"

namespace ingle::native {

// For a mapping with no build id: why the binary cannot be the one that was profiled. Empty if nothing speaks against
// it. The frames must lie in its code, and those that have names must lie in functions of those names.
std::string misfit(const CallTree& tree, MappingId mapping, const Binary& binary);

}  // namespace ingle::native
