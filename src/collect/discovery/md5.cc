#include "collect/discovery/md5.h"

#include <bit>
#include <cmath>
#include <string>

namespace ingle {
namespace {

constexpr size_t kBlockBytes = 64;
constexpr size_t kSteps = 64;

using State = std::array<uint32_t, 4>;

std::array<uint32_t, kSteps> make_sines() {
  std::array<uint32_t, kSteps> sines{};
  for (size_t i = 0; i < kSteps; ++i) {
    sines[i] = static_cast<uint32_t>(std::ldexp(std::abs(std::sin(static_cast<double>(i + 1))), 32));
  }
  return sines;
}

uint32_t word_at(std::string_view block, size_t index) {
  uint32_t word = 0;
  for (size_t i = 0; i < 4; ++i) word |= uint32_t{static_cast<uint8_t>(block[4 * index + i])} << (8 * i);
  return word;
}

void absorb(std::string_view block, State& state) {
  static const auto sines = make_sines();
  constexpr int kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  State work = state;
  for (size_t step = 0; step < kSteps; ++step) {
    const auto [a, b, c, d] = work;
    const size_t round = step / 16;
    const uint32_t mixes[] = {(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
    const size_t words[] = {step, 5 * step + 1, 3 * step + 5, 7 * step};
    const uint32_t sum = a + mixes[round] + sines[step] + word_at(block, words[round] % 16);
    work = {d, b + std::rotl(sum, kRotations[round][step % 4]), b, c};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += work[i];
}

}  // namespace

std::array<uint8_t, 16> md5(std::string_view bytes) {
  std::string padded = std::string(bytes) + '\x80';
  while (padded.size() % kBlockBytes != kBlockBytes - 8) padded += '\0';
  for (size_t i = 0; i < 8; ++i) padded += static_cast<char>((uint64_t{bytes.size()} * 8) >> (8 * i));

  State state = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  for (size_t at = 0; at < padded.size(); at += kBlockBytes) absorb(std::string_view(padded).substr(at), state);

  std::array<uint8_t, 16> digest{};
  for (size_t i = 0; i < digest.size(); ++i) digest[i] = static_cast<uint8_t>(state[i / 4] >> (8 * (i % 4)));
  return digest;
}

}  // namespace ingle
