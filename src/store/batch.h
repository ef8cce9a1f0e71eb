#pragma once

#include <span>
#include <vector>

#include "store/settings.h"
#include "store/snapshot.h"
#include "store/upload.h"

namespace ingle {

// Stores the uploads, and the tree nodes that they add, in one transaction: all of them or none.
Result<std::vector<Receipt>> commit_batch(Catalog& catalog, Snapshot::Shared shared, const StoreSettings& settings,
                                          Nanos now, std::span<const Upload* const> uploads);

}  // namespace ingle
