#include "formats/cpuprofile.h"

namespace ingle {

bool looks_like_cpuprofile(std::string_view /*start*/) { return false; }

Result<Profile> read_cpuprofile(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
