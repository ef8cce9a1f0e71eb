#pragma once

#include <span>
#include <vector>

#include "store/settings.h"
#include "store/snapshot.h"
#include "store/upload.h"

namespace ingle {

// Has the last word on an upload's time, given the catalog's horizon.
using Admit = std::function<Status(const Timing&, Nanos horizon)>;

// Stores the uploads, and the tree nodes that they add, in one transaction. An upload that is not admitted, or that
// cannot be told from a resend just now, has a failure of its own. Any other failure is that of all.
Result<std::vector<Result<Receipt>>> commit_batch(Catalog& catalog, Snapshot::Shared shared,
                                                  const StoreSettings& settings, Nanos now,
                                                  std::span<const Upload* const> uploads, const Admit& admit);

// Reads what commit_batch() will read of packs to tell whether the upload is a resend, so that it is then at hand.
Status fetch_for_commit(Catalog& catalog, Snapshot::Shared shared, const Upload& upload);

}  // namespace ingle
