// Whatever the store reads in one go ends in the low four bytes of its XXH3-64.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/hash.h"
#include "base/number_bytes.h"

namespace ingle {

inline constexpr size_t kChecksumBytes = 4;

inline void append_checksum(std::string& bytes) { append_fixed(bytes, fingerprint(bytes), kChecksumBytes); }

// Nothing if the checksum is wrong.
inline std::optional<std::string_view> without_checksum(std::string_view bytes) {
  if (bytes.size() < kChecksumBytes) return {};
  Cursor end(bytes.substr(bytes.size() - kChecksumBytes));
  bytes.remove_suffix(kChecksumBytes);
  if (read_fixed(end, kChecksumBytes) != static_cast<uint32_t>(fingerprint(bytes))) return {};
  return bytes;
}

}  // namespace ingle
