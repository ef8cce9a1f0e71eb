// How an Ingle server says no, as its clients read it.
#pragma once

#include <optional>
#include <string>

#include "client/http_client.h"

namespace ingle {

// The server's own words, if the answer is one of its errors.
std::optional<std::string> error_message_in(const HttpAnswer& answer);

// If the answer is a 401 or 403: the reason, and what to do about INGLE_TOKEN.
std::optional<std::string> denial_in(const HttpAnswer& answer);

// The body of a 2xx answer. Any other is a failure, in the server's own words if it has them. Where the address or a
// proxy is the likely cause, it says so.
Result<std::string> body_from_server(HttpAnswer answer);

}  // namespace ingle
