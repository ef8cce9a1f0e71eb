// The runs of the embedded store: tables in head.db, and files in blobs/.
#pragma once

#include <string>

#include "runs/run_store.h"

namespace ingle::runs {

inline constexpr const char* kBlobsFolder = "blobs";

// For the process that has the data folder: see open_folder(). Adds the tables and blobs/ if they are missing.
Result<Backend> open_runs(const std::string& folder);

// Works beside a running server. Null if the folder is older than runs.
Result<std::unique_ptr<Catalog>> open_runs_to_read(const std::string& folder);

}  // namespace ingle::runs
