#pragma once

#include "jobs/findings/watcher.h"
#include "server/http/message.h"

namespace ingle {

// What the search in the background has found, and dismissing it.
void add_finding_routes(Routes& routes, Store& store, Watcher& watcher);

}  // namespace ingle
