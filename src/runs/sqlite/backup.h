// The part of runs in backups and checks of a data folder. The server may be running.
#pragma once

#include <string>
#include <vector>

#include "runs/verify.h"
#include "store/sqlite/backup.h"

namespace ingle::runs {

// For copy_folder(). Re-packed copies are left out, since they are made again when they are needed.
FurtherShelf blobs_to_copy();

// verify(), for a folder.
Result<Verdict> verify_runs(const std::string& folder, const ByteProgress& progress = {});

}  // namespace ingle::runs
