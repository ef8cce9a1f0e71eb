#pragma once

#include <string>

#include "profile/profile.h"

namespace ingle {

// One line for each distinct stack of function names whose value is not zero, in the byte order of the stacks.
// Samples with no stack give a line with only a count. In names, `;` becomes `:` and control characters become \xNN.
// Text that could be misread starts with the line " 0", which shows that each line has one count.
std::string write_folded(const Profile& profile, const Column& column);

}  // namespace ingle
