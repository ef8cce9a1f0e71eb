#pragma once

#include <cstdint>
#include <string_view>

namespace ingle {

// For hash tables in memory. The result may change between releases, so it is never stored.
uint64_t hash_bytes(std::string_view bytes);

// Mixes any number of words into one, for hash tables in memory.
template <class... Words>
constexpr uint64_t hash_words(Words... words) {
  uint64_t hash = 0;
  ((hash = (hash ^ static_cast<uint64_t>(words)) * 0x9E3779B97F4A7C15, hash ^= hash >> 32), ...);
  return hash * 0xD6E8FEB86659FD93;
}

// Identifies content for good: XXH3-64, whose values are frozen.
uint64_t fingerprint(std::string_view bytes);

}  // namespace ingle
