#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

namespace ingle {

// write() may take fewer bytes than it is given, or be interrupted. After false, errno has the cause.
[[nodiscard]] inline bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(file, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(put, 0));
  }
  return true;
}

}  // namespace ingle
