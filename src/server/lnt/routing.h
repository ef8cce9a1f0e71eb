// What the routes under /api/suites/ share.
#pragma once

#include <functional>
#include <string>

#include "runs/run.h"
#include "server/http/message.h"

namespace ingle {

// From the path's {suite}, and the caller's tenant.
runs::SuiteKey suite_of(const Request& request);

// A route on the query workers, with LNT's style of errors. A runs::kNotStored failure of `handle` becomes a 404.
Route lnt_route(std::string method, std::string path, Scope scope,
                std::function<Result<Response>(const Request&)> handle);

}  // namespace ingle
