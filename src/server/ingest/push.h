// push.v1, the Connect call that Alloy and Pyroscope's agents for Rust, Python, Ruby and .NET send pprof with.
#pragma once

#include "server/http/message.h"
#include "server/ingest/intake.h"

namespace ingle {

void add_push_route(Routes& routes, Intake& intake);

}  // namespace ingle
