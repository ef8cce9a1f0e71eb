#include "formats/jfr.h"

namespace ingle {

bool looks_like_jfr(std::string_view /*start*/) { return false; }

Result<Profile> read_jfr(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
