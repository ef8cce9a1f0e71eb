#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace ingle {

struct FlameGraph {
  struct Box {
    int32_t parent = -1;
    uint32_t name = 0;  // An index into `names`.
    Number self;
    Number total;  // Exact, whatever was left out below.
    bool inlined = false;
  };

  std::vector<std::string> names;
  std::vector<Box> boxes;  // Depth first, with siblings by name. The first is the root, named "total".
  size_t omitted_boxes = 0;
};

// Keeps the `max_boxes` widest boxes, or all of them if that is 0. `zoom` names a box by the functions from the root
// down to it: then those are kept, with the widest boxes below that one, and nothing else.
FlameGraph flame_graph(const Profile& profile, const Column& column, size_t max_boxes,
                       const std::vector<std::string>& zoom = {});

}  // namespace ingle
