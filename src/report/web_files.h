#pragma once

#include <string_view>

namespace ingle {

// One of the files that web/build.mjs makes, such as "app.js". Defined in a file that cmake/embed.cmake writes.
std::string_view web_file(std::string_view name);

}  // namespace ingle
