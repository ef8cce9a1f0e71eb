// Drops packs that are too old, or too many. Each leaves its functions' daily values in the archive, in the same
// transaction. Pins are never dropped.
#pragma once

#include "jobs/packer.h"

namespace ingle {

// These need Store::lock_upkeep(), and return whether they dropped anything.

Result<bool> expire_by_age(Store& store, PackList& list, Deadline& deadline);

// The oldest go first, of any service. The last hour stays, even if that is over the size.
Result<bool> expire_by_size(Store& store, PackList& list, Packer& packer, Deadline& deadline);

// Of the catalog and all the packs that it lists.
Result<uint64_t> stored_bytes(Store& store, PackList& list);

}  // namespace ingle
