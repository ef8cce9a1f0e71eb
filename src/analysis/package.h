#pragma once

#include <string_view>

namespace ingle {

// The Go or Java package, .NET or C++ namespace, or Rust crate in a function's name. Where names have none, as in
// Python and JavaScript, it is the installed package that holds `file`, or else that file. It may be empty.
// The result lies in one of the arguments.
std::string_view package_of(std::string_view name, std::string_view file = {});

}  // namespace ingle
