// The leaks of a selection.
#pragma once

#include "compare/leaks/leak.h"
#include "query/query.h"

namespace ingle {

// The range that is searched if a question gives no start. An hour would hide slow leaks.
inline constexpr Nanos kDefaultLeakRange = kDay;

// Searches each service on its own: in the selection's type if it names one, and otherwise in the heap and the
// goroutines. It reads a bounded number of profiles of each process, on loan from the store's query memory, and heeds
// the query's deadline. Fails if the type is a counter.
Result<LeakReport> find_leaks(Query& query);

}  // namespace ingle
