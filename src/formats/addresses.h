// Reading for a view of instructions.
#pragma once

#include "formats/formats.h"

namespace ingle {

// As read_own_profile(), but the named frames of `perf script` keep their addresses too. That may take many times the
// memory, since stacks that differ only in those are kept apart. Other formats always keep theirs.
Result<Profile> read_with_addresses(Input& input, const Limits& limits);

}  // namespace ingle
