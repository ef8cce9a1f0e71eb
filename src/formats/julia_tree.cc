#include "formats/julia_tree.h"

namespace ingle {

bool looks_like_julia_tree(std::string_view /*start*/) { return false; }

Result<Profile> read_julia_tree(Input& /*input*/, const Limits& /*limits*/) {
  return fail(Fault::kBadInput, "this format cannot be read yet");
}

}  // namespace ingle
