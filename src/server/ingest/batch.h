#pragma once

#include "server/http/message.h"
#include "server/ingest/intake.h"

namespace ingle {

// The route that `ingle agent` delivers to.
void add_batch_route(Routes& routes, Intake& intake);

}  // namespace ingle
