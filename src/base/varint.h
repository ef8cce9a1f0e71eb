// Base-128 integers, as protobuf and the store's own formats use them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ingle {

inline constexpr size_t kMaxVarintBytes = 10;

constexpr size_t varint_size(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

// Returns the end of what it wrote. `out` must have room for varint_size(value) bytes.
inline char* write_varint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

// Appends the length and then the bytes; Cursor::sized_bytes() reads them.
inline void append_sized_bytes(std::string& out, std::string_view bytes) {
  append_varint(out, bytes.size());
  out.append(bytes);
}

// Returns the end of the varint at `at`, or null if it runs past `end` or past ten bytes.
// As in protobuf's own readers, bits beyond the 64th are dropped.
inline const char* read_varint(const char* at, const char* end, uint64_t& value) {
  value = 0;
  for (unsigned shift = 0; shift < 64 && at != end; shift += 7) {
    const auto byte = static_cast<uint8_t>(*at++);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return at;
  }
  return nullptr;
}

// Maps 0, -1, 1, -2... to 0, 1, 2, 3..., so that small negative numbers stay short.
constexpr uint64_t zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

constexpr int64_t unzigzag(uint64_t value) { return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1))); }

}  // namespace ingle
