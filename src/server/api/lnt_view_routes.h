// The routes under /api/v1/lnt/, from which the page and `ingle lnt` show and compare LNT's runs.
#pragma once

#include "runs/run_store.h"
#include "server/http/message.h"

namespace ingle {

void add_lnt_view_routes(Routes& routes, runs::RunStore& store);

}  // namespace ingle
