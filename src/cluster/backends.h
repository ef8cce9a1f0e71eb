// Opens what the nodes of a cluster share. Each failure is one sentence, with no secret in it.
#pragma once

#include <memory>
#include <string>

#include "base/metrics.h"
#include "collect/cluster_settings.h"
#include "sql/database.h"
#include "store/s3/bucket.h"

namespace ingle::cluster {

struct Backends {
  std::shared_ptr<sql::Database> database;
  std::shared_ptr<s3::Bucket> bucket;
};

// Its tables are brought up to date.
Result<std::shared_ptr<sql::Database>> open_database(const ClusterSettings& settings);

// With no `cache_folder`, nothing is kept on this machine's disk. `metrics` may be null, and must outlive the bucket.
Result<Backends> open_backends(const ClusterSettings& settings, const std::string& cache_folder, Metrics* metrics);

}  // namespace ingle::cluster
