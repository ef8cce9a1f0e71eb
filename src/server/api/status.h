#pragma once

#include "base/metrics.h"
#include "cluster/scrape_status.h"
#include "collect/collector.h"
#include "collect/forward/forwarder.h"
#include "server/http/message.h"

namespace ingle {

class Watcher;

namespace cluster {
class Member;
class TargetSharing;
}  // namespace cluster

struct StatusSources {
  const Metrics& metrics;
  const Collector& collector;
  const Forwarder* forwarder = nullptr;  // Only an agent has one.
  cluster::Member* member = nullptr;     // Only a node of a cluster has these two.
  const cluster::TargetSharing* sharing = nullptr;
  const Watcher* watcher = nullptr;  // Only a server has one.

  // In a cluster, that of all its nodes.
  Result<cluster::ScrapeStatus> scraping() const;
};

// /ready, /metrics and /api/v1/targets.
void add_status_routes(Routes& routes, const StatusSources& sources);

// /api/v1/cluster
void add_cluster_route(Routes& routes, const StatusSources& sources);

}  // namespace ingle
