#pragma once

#include "runs/catalog.h"
#include "server/api/status.h"
#include "store/store.h"

namespace ingle {

// /api/v1/tenants: those that the caller may choose among.
void add_tenant_route(Routes& routes, Store& store, runs::Catalog& runs, const StatusSources& status);

}  // namespace ingle
