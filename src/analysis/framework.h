#pragma once

#include "profile/call_tree.h"

namespace ingle {

// Whether the frame seems to be in a runtime, a standard library, a dependency or the kernel, and so in no code of the
// service's own. It is a guess from the function's name and file.
bool is_framework(const CallTree& tree, FrameId frame);

}  // namespace ingle
