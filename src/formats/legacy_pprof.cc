#include "formats/legacy_pprof.h"

namespace ingle {

bool looks_like_legacy_pprof(std::string_view /*start*/) { return false; }

Result<Profile> read_legacy_pprof(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
