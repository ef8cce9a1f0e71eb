#include "formats/perf_script.h"

namespace ingle {

bool looks_like_perf_script(std::string_view /*start*/) { return false; }

Result<Profile> read_perf_script(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
