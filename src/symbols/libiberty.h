// libiberty's demanglers, with bounds on their time, stack and output, since they have none of their own.
#pragma once

#include <optional>
#include <string>

namespace ingle {

// "_Z...", with its parameters and clone suffixes, and without its return type.
std::optional<std::string> demangle_cxx(const std::string& symbol);

// "_R..." or "_ZN...17h0123456789abcdefE", with no suffix. Hashes are left out.
std::optional<std::string> demangle_rust(const std::string& symbol);

}  // namespace ingle
