// Little-endian numbers in machine code and in the tables of a binary.
#pragma once

#include <cstdint>
#include <string_view>

namespace ingle::native {

// The `size` bytes at `offset`, or 0 if they are not all there.
inline uint64_t word_at(std::string_view bytes, uint64_t offset, size_t size = 4) {
  uint64_t word = 0;
  if (offset > bytes.size() || size > bytes.size() - offset) return 0;
  while (size-- > 0) word = word << 8 | static_cast<uint8_t>(bytes[offset + size]);
  return word;
}

constexpr uint64_t bits_of(uint64_t word, int lowest, int count) {
  return word >> lowest & ((uint64_t{1} << count) - 1);
}

// Of a signed number of `width` bits. Adding the result to an address wraps as the processor does.
constexpr uint64_t sign_extended(uint64_t value, int width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  return (value ^ sign) - sign;
}

// The distance that AArch64's adr gives in bytes, and adrp in pages.
constexpr uint64_t adr_distance(uint64_t word) {
  return sign_extended(bits_of(word, 5, 19) << 2 | bits_of(word, 29, 2), 21);
}

constexpr uint64_t adrp_target(uint64_t word, uint64_t address) {
  return (address & ~uint64_t{0xfff}) + (adr_distance(word) << 12);
}

// Where RISC-V's auipc at `address` leads, together with the load or jalr after it.
constexpr uint64_t auipc_target(uint64_t auipc, uint64_t next, uint64_t address) {
  return address + sign_extended(auipc & 0xfffff000, 32) + sign_extended(bits_of(next, 20, 12), 12);
}

}  // namespace ingle::native
