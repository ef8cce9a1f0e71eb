#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace ingle {

// Gives each frame with a mangled C++ or Rust name its readable one. The mangled one becomes its system name.
Profile with_demangled_names(Profile profile);

// For people only: demangled, and with long lists of template and function arguments shortened.
std::string display_name(std::string_view name);

}  // namespace ingle
