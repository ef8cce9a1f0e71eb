// Finds runs by what people know of them.
#pragma once

#include <string_view>
#include <vector>

#include "runs/catalog.h"

namespace ingle::runs {

// Newest first. An unknown machine has none.
Result<std::vector<Run>> all_runs(Catalog& catalog, const SuiteKey& suite, const RunFilter& filter);

// `name` is a UUID, a commit, MACHINE@COMMIT, or four or more characters from the start of a UUID, tried in that order.
// Of several runs of one machine and commit it is the latest. If it could be any other, that is a kUsage failure.
Result<Run> find_run(Catalog& catalog, const SuiteKey& suite, std::string_view name);

}  // namespace ingle::runs
