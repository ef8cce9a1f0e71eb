// POST /ingest, as Pyroscope's agents send it.
#pragma once

#include "base/limits.h"
#include "base/time.h"
#include "server/http/message.h"
#include "server/ingest/intake.h"

namespace ingle {

Result<Upload> read_ingest_request(const Request& request, const Limits& limits, Nanos now,
                                   TimeRange accepted_starts = {0, kMaxTime});

void add_pyroscope_routes(Routes& routes, Intake& intake, const Clock& clock);

}  // namespace ingle
