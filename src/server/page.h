#pragma once

#include <string_view>

#include "server/http/message.h"

namespace ingle {

// "openapi.yaml", the API's description. Defined in a file that cmake/embed.cmake writes.
std::string_view api_file(std::string_view name);

void add_page_routes(Routes& routes);

// The same page with a profile in it, given as viewer_json() writes it.
std::string page_with_profile(std::string_view json);

// Serves that page and what it loads. `page` must outlive the server.
void add_viewer_page_routes(Routes& routes, std::string_view page);

}  // namespace ingle
