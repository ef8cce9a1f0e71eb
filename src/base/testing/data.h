#pragma once

#include <string>
#include <string_view>

namespace ingle::testing {

// The bytes of a recorded file, by its path under tests/data/. A missing one fails the test.
std::string data_file(std::string_view path);

}  // namespace ingle::testing
