// A selection as the repeated runs that a comparison needs.
#pragma once

#include "query/merge.h"

namespace ingle {

// As merge(), but the labels of the samples describe runs, for labelled_runs(). Those are its nodes, in a dozen groups
// at most, or if it has fewer than three, slices of its time.
Result<Merged> merge_as_runs(Query& query, Detail detail, const Filter& filter);

// The same for a view with no statistics, which can then use the largest roll-ups.
Result<Merged> merge_as_one_run(Query& query, Detail detail, const Filter& filter);

}  // namespace ingle
