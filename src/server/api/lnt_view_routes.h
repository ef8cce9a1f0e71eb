// The routes under /api/v1/lnt/, from which the page and `ingle lnt` show and compare LNT's runs.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "assembly/functions.h"
#include "runs/run_store.h"
#include "server/http/message.h"

namespace ingle {

void add_lnt_view_routes(Routes& routes, runs::RunStore& store);

// The profile that a request is about, or the two.
struct LntSides {
  std::optional<assembly::ProfileReader> base;
  assembly::ProfileReader target;
};

// Adds `functions` and `code` alone, for profiles from anywhere.
void add_lnt_code_routes(Routes& routes, const std::string& method,
                         const std::function<Result<LntSides>(const Request&)>& sides_of);

}  // namespace ingle
