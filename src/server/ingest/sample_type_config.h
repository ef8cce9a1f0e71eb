#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

namespace ingle {

// By the name of the pprof sample type. Only these tell an agent's mutex profile from its block profile.
using DisplayNames = std::map<std::string, std::string>;

// Reads the JSON part that Pyroscope's agents send beside a profile. Empty text gives no names.
Result<DisplayNames> parse_sample_type_config(std::string_view json);

}  // namespace ingle
