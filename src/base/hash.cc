#include "base/hash.h"

#include <xxhash.h>

namespace ingle {

uint64_t fingerprint(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

uint64_t hash_bytes(std::string_view bytes) { return fingerprint(bytes); }

}  // namespace ingle
