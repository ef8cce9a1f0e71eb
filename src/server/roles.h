#pragma once

#include "collect/cluster_settings.h"
#include "server/http/message.h"

namespace ingle {

// Makes the routes that are not for a node of that role answer with status 421, and say why.
void limit_to_role(Routes& routes, NodeRole role);

}  // namespace ingle
