#pragma once

#include "base/limits.h"
#include "server/http/message.h"
#include "store/store.h"

namespace ingle {

// The routes under /api/v1/ that read the store. docs/openapi.yaml describes them.
void add_query_routes(Routes& routes, Store& store, const Limits& limits, const Clock& clock);

}  // namespace ingle
