#pragma once

#include <string_view>

#include "base/limits.h"
#include "base/result.h"
#include "profile/lazy_stacks.h"

namespace ingle {

// As read_pprof() and demangling, for the store. It keeps a copy of the bytes.
Result<LazyProfile> read_pprof_lazily(std::string_view bytes, const Limits& limits);

}  // namespace ingle
