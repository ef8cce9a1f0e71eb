#pragma once

#include "profile/call_tree.h"

namespace ingle {

// About what a TreeBuilder of that size takes, with its indexes.
inline uint64_t memory_of_tree(TreeSize size) {
  return uint64_t{size.nodes} * 28 + uint64_t{size.frames} * 100 + uint64_t{size.strings} * 120;
}

}  // namespace ingle
