// The embedded store: one folder, with the catalog in SQLite.
#pragma once

#include <string>

#include "store/store.h"

namespace ingle {

inline constexpr int kStorageFormat = 2;

// Makes the folder if it is missing. One process at a time can have it.
Result<Backend> open_folder(const std::string& folder);

// Works beside a running server, which meanwhile removes no file.
Result<Backend> open_folder_to_read(const std::string& folder);

}  // namespace ingle
