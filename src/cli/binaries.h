// What the commands that name native frames share.
#pragma once

#include <memory>

#include "cli/command.h"
#include "native/local_binaries.h"

namespace ingle {

// --binary and --debug-dir.
void add_binary_flags(Flags& flags, native::BinarySearch& search);

// Says which binaries would name a fair part of the profile's samples, and how to give them.
void note_missing_binaries(const Profile& profile, bool is_stored);

}  // namespace ingle
