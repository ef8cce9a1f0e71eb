#pragma once

#include <string>
#include <string_view>

namespace ingle::runs {

// Of version 4, in lower case.
std::string random_uuid();

// Hex digits of either case, grouped 8-4-4-4-12. The version is not looked at.
bool is_uuid(std::string_view text);

}  // namespace ingle::runs
