#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace ingle {

// The readable form of a C++ or Rust symbol, without a return type or Rust's hash. What a profiler has put after the
// symbol, such as "@plt" or "_[k]", stays. Nothing if `name` is not mangled, or would cost too much to demangle.
std::optional<std::string> demangle(std::string_view name);

// Gives each frame with a mangled C++ or Rust name its readable one. The mangled one becomes its system name.
Profile with_demangled_names(Profile profile);

// For people only: demangled, and with long lists of template and function arguments shortened.
std::string display_name(std::string_view name);

}  // namespace ingle
