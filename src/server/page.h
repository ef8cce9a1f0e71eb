#pragma once

#include <string_view>

#include "server/http/message.h"

namespace ingle {

// "openapi.yaml", the API's description. Defined in a file that cmake/embed.cmake writes.
std::string_view api_file(std::string_view name);

void add_page_routes(Routes& routes);

}  // namespace ingle
