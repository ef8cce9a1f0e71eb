// The routes of Datadog's agent and of its agentless intake that its profilers use. See docs/protocols.md.
#pragma once

#include "server/http/message.h"
#include "server/ingest/intake.h"

namespace ingle {

void add_datadog_routes(Routes& routes, Intake& intake);

}  // namespace ingle
