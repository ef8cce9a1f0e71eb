// The parameters that the API's routes share. A failure names the parameter.
#pragma once

#include <cstdint>
#include <string_view>

#include "query/query.h"
#include "server/http/message.h"

namespace ingle {

// From `query`, `type`, `from` and `to`. The range is by default the hour before `to`, which is by default now.
Result<Selection> selection_of(const Request& request, Nanos now);

// An integer that is not negative.
Result<uint64_t> count_parameter(const Request& request, std::string_view name, uint64_t fallback);

// `step` in seconds or as a length such as 5m, or 0 if it is absent.
Result<Nanos> step_parameter(const Request& request, TimeRange range, const Limits& limits);

}  // namespace ingle
