#pragma once

#include "base/metrics.h"
#include "collect/collector.h"
#include "collect/forward/forwarder.h"
#include "server/http/message.h"

namespace ingle {

// /ready, /metrics and /api/v1/targets. Only an agent has a `forwarder`.
void add_status_routes(Routes& routes, const Metrics& metrics, const Collector& collector, const Forwarder* forwarder);

}  // namespace ingle
