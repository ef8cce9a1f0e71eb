#include "formats/speedscope.h"

namespace ingle {

bool looks_like_speedscope(std::string_view /*start*/) { return false; }

Result<Profile> read_speedscope(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
