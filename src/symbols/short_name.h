#pragma once

#include <string>
#include <string_view>

namespace ingle {

// Puts "..." for the template arguments, parameters and Go type shapes of a long name, the innermost first, until it
// has 100 bytes or no such list is left. Hashes of Rust crates, as in "std[e28293b1aa0f68bd]::rt", go from any name.
std::string short_name(std::string_view name);

// Without those lists and their brackets: "std::vector::push_back" of "std::vector<int>::push_back(int&&)".
std::string without_arguments(std::string_view name);

}  // namespace ingle
