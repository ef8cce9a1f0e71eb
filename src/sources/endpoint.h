// Profiles from live processes.
#pragma once

#include <functional>
#include <string>

#include "base/limits.h"
#include "base/result.h"
#include "sources/progress.h"

namespace ingle {

// The body of the answer of an http or https address. A failure names the address.
// `keep_waiting` is asked several times a second, and ends the request if it says no.
Result<std::string> fetch_endpoint(const std::string& address, const Limits& limits,
                                   const std::function<bool(const Progress&)>& keep_waiting);

}  // namespace ingle
