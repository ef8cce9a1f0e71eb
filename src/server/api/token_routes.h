#pragma once

#include "access/gate.h"
#include "server/http/message.h"

namespace ingle {

// /api/v1/tokens and /api/v1/whoami.
void add_token_routes(Routes& routes, Gate& gate, const Clock& clock);

}  // namespace ingle
