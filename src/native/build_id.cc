#include "native/build_id.h"

#include "base/hex.h"
#include "base/text.h"

namespace ingle::native {

std::string build_key(std::string_view build_id) {
  constexpr size_t kMostDigits = 40;
  std::string key = to_lower(build_id);
  if (key.find_first_not_of("0123456789abcdef") != std::string::npos) key = to_hex(build_id);
  // Go's id is four hashes with slashes between them, and only all together tell builds apart.
  constexpr size_t kGoDigits = 166;
  if (key.size() != kGoDigits && key.size() > kMostDigits) key.resize(kMostDigits);
  while (key.ends_with("00")) key.resize(key.size() - 2);
  return key;
}

}  // namespace ingle::native
