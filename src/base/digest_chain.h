// The digest of a list, made from those of its items. Each of its beginnings gets one on the way.
#pragma once

#include <bit>

#include "base/digest128.h"

namespace ingle {

inline constexpr Digest128 kEmptyList = {0x243F6A8885A308D3, 0x13198A2E03707344};

// Extends the digest of a list by that of an item. For a given item it is one to one, and so for a given list, so two
// lists share a digest only as often as random numbers would.
inline Digest128 chained(Digest128 list, const Digest128& item) {
  const uint64_t low = (list.low ^ item.low) * 0x9E3779B97F4A7C15;
  const uint64_t high = (list.high ^ item.high) * 0xD6E8FEB86659FD93;
  return {std::rotl(high, 32) + low, std::rotl(low, 29)};
}

}  // namespace ingle
