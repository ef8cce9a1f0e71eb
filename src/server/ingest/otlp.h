// OpenTelemetry's profiles over HTTP, in protobuf or JSON.
#pragma once

#include "server/http/message.h"
#include "server/ingest/intake.h"

namespace ingle {

void add_otlp_route(Routes& routes, Intake& intake);

}  // namespace ingle
