#pragma once

#include <random>
#include <string>

namespace ingle::testing {

// Bytes that look random, and that differ when they are shifted by any number of pages.
inline std::string noise(size_t size, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::string cycle(65'521, '\0');
  for (char& byte : cycle) byte = static_cast<char>(random());
  std::string bytes;
  while (bytes.size() < size) bytes += std::to_string(bytes.size()) + cycle;
  bytes.resize(size);
  return bytes;
}

}  // namespace ingle::testing
