#pragma once

#include <string_view>

#include "compare/both.h"

namespace ingle {

// In messages, and as keys of JSON.
inline constexpr Both<std::string_view> kSideNames = {"base", "target"};

}  // namespace ingle
