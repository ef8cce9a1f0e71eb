// Opens all that a server keeps: in a folder, or in the database and the bucket of a cluster.
#pragma once

#include <memory>
#include <string>

#include "access/token_table.h"
#include "cluster/backends.h"
#include "jobs/findings/finding_table.h"
#include "runs/run_store.h"
#include "store/binary_shelf.h"
#include "store/store.h"

namespace ingle {

struct ServerStorage {
  Backend profiles;
  runs::Backend runs;
  std::unique_ptr<BinaryShelf> binaries;
  std::unique_ptr<TokenTable> tokens;
  std::unique_ptr<FindingTable> findings;
  cluster::Backends shared;  // Empty outside a cluster.
};

// In a cluster the folder is only a cache. `metrics` must outlive the result's parts.
Result<ServerStorage> open_storage(const std::string& folder, const ClusterSettings& cluster, Metrics& metrics);

}  // namespace ingle
