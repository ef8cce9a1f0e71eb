// The part of runs in backups and checks of a data folder. The server may be running.
#pragma once

#include <string>
#include <vector>

#include "store/sqlite/backup.h"

namespace ingle::runs {

// For copy_folder(). Re-packed copies are left out, since they are made again when they are needed.
FurtherShelf blobs_to_copy();

struct Verdict {
  uint64_t runs = 0;
  uint64_t profiles = 0;
  std::vector<std::string> faults;
};

// Reads every row and every blob, which must be as it was submitted. One that was unreadable then is no fault.
Result<Verdict> verify_runs(const std::string& folder, const ByteProgress& progress = {});

}  // namespace ingle::runs
