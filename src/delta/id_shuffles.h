// The byte shuffles with which the vector paths decode location ids of one or two bytes.
#pragma once

#include <array>
#include <cstdint>

namespace ingle::delta {

struct alignas(16) Shuffle {
  uint8_t sources[16];
};

// Moves each id that ends in a group of eight bytes to a 16-bit lane of its own. The window starts one byte before
// the group, and bit n of `stops` says that its byte n ends an id.
constexpr Shuffle shuffle_for(unsigned stops) {
  constexpr uint8_t kZero = 0x80;  // Both PSHUFB and TBL give zero for it.
  Shuffle shuffle = {};
  for (uint8_t& source : shuffle.sources) source = kZero;
  uint8_t* lane = shuffle.sources;
  for (uint8_t at = 1; at <= 8; ++at) {
    if ((stops >> at & 1) == 0) continue;
    const bool one_byte = (stops >> (at - 1) & 1) != 0;
    *lane++ = one_byte ? at : static_cast<uint8_t>(at - 1);
    *lane++ = one_byte ? kZero : at;
  }
  return shuffle;
}

constexpr std::array<Shuffle, 512> kShuffles = [] {
  std::array<Shuffle, 512> shuffles = {};
  for (unsigned stops = 0; stops < shuffles.size(); ++stops) shuffles[stops] = shuffle_for(stops);
  return shuffles;
}();

}  // namespace ingle::delta
