#include "formats/jemalloc.h"

namespace ingle {

bool looks_like_jemalloc(std::string_view /*start*/) { return false; }

Result<Profile> read_jemalloc(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
