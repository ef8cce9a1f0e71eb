#pragma once

#include <span>
#include <vector>

#include "store/catalog.h"
#include "store/tree_cache.h"
#include "store/upload.h"

namespace ingle {

// Stores the uploads, and the tree nodes that they add, in one transaction: all of them or none.
Result<std::vector<Receipt>> commit_batch(Catalog& catalog, TreeCache& cache, std::span<const Upload* const> uploads);

}  // namespace ingle
