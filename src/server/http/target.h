// The target of a request: its path and its query, and the patterns that routes match paths with.
#pragma once

#include <optional>
#include <string_view>

#include "server/http/message.h"

namespace ingle {

// A request with the path, query and parameters of `target`, which is as it was sent. Of a repeated parameter the first
// counts. A % that starts no escape stands for itself.
Request request_for(std::string_view method, std::string_view target);

// What the placeholders of `pattern` stand for, if `path` fits it. See Route::path.
std::optional<Request::Fields> match_path(std::string_view pattern, std::string_view path);

}  // namespace ingle
