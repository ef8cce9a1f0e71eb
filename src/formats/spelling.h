#pragma once

#include "profile/lazy_stacks.h"
#include "profile/profile_builder.h"

namespace ingle {

// Finishes a spelling whose frames are in `builder`: gives it its tree, with readable names.
LazyStacks::Spelling demangled(LazyStacks::Spelling spelling, ProfileBuilder builder);

}  // namespace ingle
