#pragma once

#include <span>
#include <string_view>

#include "server/http/message.h"

namespace ingle {

// A file that the build puts into the binary.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

// The web page and the API's description. Defined in a file that cmake/embed.cmake writes.
std::span<const EmbeddedFile> embedded_files();

void add_page_routes(Routes& routes);

}  // namespace ingle
