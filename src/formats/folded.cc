#include "formats/folded.h"

namespace ingle {

bool looks_like_folded(std::string_view /*start*/) { return false; }

Result<Profile> read_folded(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
