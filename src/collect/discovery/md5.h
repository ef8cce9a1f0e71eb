#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ingle {

// RFC 1321. It protects nothing here: Prometheus defines `hashmod` by it.
std::array<uint8_t, 16> md5(std::string_view bytes);

}  // namespace ingle
