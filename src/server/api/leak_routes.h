#pragma once

#include "server/http/message.h"
#include "store/store.h"

namespace ingle {

// GET /api/v1/leaks
void add_leak_routes(Routes& routes, Store& store, const Limits& limits);

}  // namespace ingle
