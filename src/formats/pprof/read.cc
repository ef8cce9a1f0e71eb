#include <algorithm>

#include "formats/pprof.h"
#include "formats/pprof/convert.h"

namespace ingle {

bool looks_like_pprof(std::string_view bytes) {
  // Text can start with a valid tag too, but pprof soon has a byte that text has not: a small number or length.
  const std::string_view start = bytes.substr(0, 512);
  const bool binary = std::any_of(start.begin(), start.end(), [](char c) { return static_cast<uint8_t>(c) < '\t'; });
  const unsigned tag = start.empty() ? 0 : static_cast<uint8_t>(start[0]);
  return binary && tag >= 8 && ((tag & 7) == 0 || (tag & 7) == 2);
}

Result<Profile> read_pprof(std::string_view bytes, const Limits& limits) {
  INGLE_ASSIGN(const pprof::Message message, pprof::parse_within(bytes, limits));
  return pprof::to_profile(message);
}

}  // namespace ingle
