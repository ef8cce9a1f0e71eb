#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ingle {

// In the standard alphabet, with padding.
std::string to_base64(std::string_view bytes);

// Takes the standard or the URL-safe alphabet, padded or not, and skips spaces and line ends. LNT's stricter rules are
// in runs/base64.h.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace ingle
