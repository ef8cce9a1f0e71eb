#pragma once

#include <string_view>

namespace ingle {

// What follows the last slash, or all of `path` if it has none.
inline std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace ingle
