// Work on a data folder from outside the server, which may be running.
#pragma once

#include <functional>
#include <string>

#include "store/verify.h"

namespace ingle {

// Told how many of how many bytes are done.
using ByteProgress = std::function<void(uint64_t, uint64_t)>;

struct ShelfFile {
  std::string name;
  uint64_t bytes = 0;
};

// A subfolder of immutable files, from which the server removes none during a copy.
struct FurtherShelf {
  std::string name;
  // What to copy. It is asked once head.db is in the new data folder, whose path it is given.
  std::function<Result<std::vector<ShelfFile>>(const std::string& target)> files;
};

// Copies the folder as it is at one moment into `target`, which must be missing or empty. The copy is a data folder
// itself, and is marked as one only when it is whole. It has head.db, the packs, the uploaded binaries and `shelves`.
// Returns its size.
Result<uint64_t> copy_folder(const std::string& folder, const std::string& target, const ByteProgress& progress = {},
                             std::vector<FurtherShelf> shelves = {});

// verify(), after SQLite's own check of the catalog, and the checksums of the uploaded binaries.
Result<Soundness> verify_folder(const std::string& folder, const ByteProgress& progress = {});

}  // namespace ingle
