#pragma once

#include <string>
#include <string_view>

namespace ingle {

// For a message that repeats a mistyped argument or key: hides the password of a URL, and what follows "password=".
std::string without_passwords(std::string_view text);

}  // namespace ingle
