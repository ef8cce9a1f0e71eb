// Serving under a path such as /ingle, behind a proxy that may or may not strip it.
#pragma once

#include <string>
#include <string_view>

#include "server/http/message.h"

namespace ingle {

// With a slash before it and none after it. Empty for the root. It needs no escape in a URL, a header or HTML.
Result<std::string> parse_prefix(std::string_view text);

// Takes `prefix` off the path if it is there, and sets Request::prefix. Without one, a proxy may name its own in
// X-Forwarded-Prefix. The prefix alone leaves an empty path.
void strip_prefix(std::string_view prefix, const Routes& routes, Request& request);

// Routes write a Location as if they were served at the root.
void add_prefix_to_location(const Request& request, Response& response);

}  // namespace ingle
