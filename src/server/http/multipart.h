#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

namespace ingle {

// The parts of a multipart/form-data body, by name. They lie in the body.
using FormParts = std::map<std::string, std::string_view, std::less<>>;

bool is_multipart(std::string_view content_type);

Result<FormParts> parse_multipart(std::string_view content_type, std::string_view body);

}  // namespace ingle
