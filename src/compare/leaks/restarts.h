// A process that restarts under the same labels does not say so. What it holds does.
#pragma once

#include "compare/leaks/watched.h"

namespace ingle::leaks {

// The snapshots that are the first of a new life, in order.
//
// A leak that a restart clears looks like one tooth of the collector's sawtooth. So the fall must come with a cache
// that empties or with one of the `doubts`, or else end a climb that is longer than collectors wait, while nothing else
// that was slow to build up stays. That last rule needs `has_real_times`.
std::vector<size_t> find_restarts(const SiteTable& table, std::span<const Nanos> doubts, bool has_real_times);

}  // namespace ingle::leaks
