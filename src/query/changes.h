// Searches a selection for steps in the cost of its functions.
#pragma once

#include "compare/changes/found_change.h"
#include "query/query.h"

namespace ingle {

// The range that is searched if none is given. A week holds each turn of the traffic's cycles.
inline constexpr Nanos kUsualSearchLength = 7 * kDay;

// Of the query's type, in each of its services. Too little history is no failure.
Result<FoundChanges> search_changes(Query& query);

}  // namespace ingle
