#pragma once

#include <string_view>

#include "base/limits.h"
#include "base/result.h"

namespace ingle::testing {

// Fails unless read_pprof_lazily() and the general reader refuse the bytes in the same words, or agree on the header
// and on every sample's stack, labels and values. Equal digests must mean equal stacks.
Status compare_lazy_reading(std::string_view bytes, const Limits& limits);

}  // namespace ingle::testing
