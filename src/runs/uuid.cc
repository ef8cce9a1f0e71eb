#include "runs/uuid.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <random>

namespace ingle::runs {

std::string random_uuid() {
  thread_local std::random_device device;
  const uint32_t second = device();
  const uint32_t third = device();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", device(), second >> 16, second & 0xFFF,
                     0x8000 | third >> 18, third & 0xFFFF, device());
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::equal(text.begin(), text.end(), kShape.begin(), kShape.end(),
                    [](unsigned char c, char wanted) { return wanted == '-' ? c == '-' : std::isxdigit(c) != 0; });
}

}  // namespace ingle::runs
