#pragma once

#include <string>
#include <string_view>

namespace ingle {

// Two digits for each byte, in lower case.
std::string to_hex(std::string_view bytes);

}  // namespace ingle
