// Other ways of drawing the same samples. web/src/file/reshape.ts does the same for a file in the browser.
#pragma once

#include <string>

#include "analysis/name_tree.h"

namespace ingle {

struct Reshaping {
  // A function that is on its stack already goes back to that frame: a;b;a;c becomes a;c.
  bool fold_recursion = false;
  // Of several framework frames in a row only the first stays, which is the one that the service's own code called.
  bool fold_frameworks = false;
  // If set, only the samples with this function count, and their stacks start at its outermost frame...
  std::string root;
  // ...or with this, end there. The caller then turns them round.
  bool inverted = false;
};

// Samples that do not count go to node 0, as do those with no stack.
NameTree reshaped(NameTree tree, const CallTree& frames, const Reshaping& how);

}  // namespace ingle
