#pragma once

#include <memory>
#include <string>

#include "store/catalog.h"

namespace ingle {

// The version of everything in a data folder: its files, their tables and the bytes in them.
inline constexpr int kStorageFormat = 1;

// Opens a data folder, or makes one, and locks it against other processes.
// A folder of another format is refused before anything in it is touched.
Result<std::unique_ptr<Catalog>> open_sqlite_catalog(const std::string& folder);

}  // namespace ingle
