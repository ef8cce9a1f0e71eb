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

enum class Purpose {
  kUsing,     // The tables are made, or brought up to date.
  kChecking,  // They must be there, and are left as they are.
  kFilling,   // Like kUsing, and also while the cluster is closed for the copy of a data folder.
};

Result<std::shared_ptr<sql::Database>> open_database(const ClusterSettings& settings,
                                                     Purpose purpose = Purpose::kUsing);

// With no `cache_folder`, nothing is kept on this machine's disk. `metrics` may be null, and must outlive the bucket.
Result<Backends> open_backends(const ClusterSettings& settings, const std::string& cache_folder, Metrics* metrics,
                               Purpose purpose = Purpose::kUsing);

}  // namespace ingle::cluster
