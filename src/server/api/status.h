#pragma once

#include "base/metrics.h"
#include "collect/scraper.h"
#include "server/http/message.h"

namespace ingle {

// /ready, /metrics and /api/v1/targets.
void add_status_routes(Routes& routes, const Metrics& metrics, const Scraper& scraper);

}  // namespace ingle
