#pragma once

#include <string>
#include <vector>

#include "profile/series.h"

namespace ingle {

// From --label NAME=VALUE and --service. One with no value is left out.
Result<Labels> labels_of(const std::vector<std::string>& pairs, const std::string& service, const Limits& limits);

}  // namespace ingle
