#pragma once

#include <string>
#include <string_view>

namespace ingle {

// Each byte that is no part of a well-formed character becomes U+FFFD.
std::string with_valid_utf8(std::string_view text);

}  // namespace ingle
