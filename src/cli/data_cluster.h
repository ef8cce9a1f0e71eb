// The parts of `ingle data` that work on a cluster.
#pragma once

#include "cluster/migrate/migrate.h"
#include "cluster/verify.h"

namespace ingle {

// Both show their progress.
Result<cluster::ClusterVerdict> verify_with_progress(const ClusterSettings& settings);
Status migrate_and_report(const std::string& folder, const ClusterSettings& settings, cluster::MigrateOptions options);

}  // namespace ingle
