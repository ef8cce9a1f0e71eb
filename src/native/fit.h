#pragma once

#include <string>

#include "native/binary.h"
#include "profile/call_tree.h"

namespace ingle::native {

// The word that declares a function. Symbolizers differ in how they spell the rest of its name.
std::string word_of(std::string_view name);

// For a mapping with no build id: why the binary cannot be the one that was profiled. Empty if nothing speaks against
// it. The frames must lie in its code, and those that have names must lie in functions of those names.
std::string misfit(const CallTree& tree, MappingId mapping, const Binary& binary);

}  // namespace ingle::native
