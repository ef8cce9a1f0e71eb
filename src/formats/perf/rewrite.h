#pragma once

#include <functional>

#include "profile/profile.h"
#include "profile/tree_builder.h"

namespace ingle::perf {

// A frame with its texts and its mapping spelt out, as far as a change may concern them.
struct FrameFacts {
  std::string_view name;
  std::string_view file;  // Of the mapping.
  std::string_view build_id;
  uint64_t offset = 0;
};

// Lets `change` give each frame another name or build id, which must last until its next call. Samples that become
// equal are added up, and columns of one name are told apart.
Profile with_changed_frames(Profile profile, const std::function<void(FrameFacts&)>& change);

}  // namespace ingle::perf
