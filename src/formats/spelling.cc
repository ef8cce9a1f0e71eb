#include "formats/spelling.h"

#include "symbols/demangle.h"

namespace ingle {

// The frames are strung into one stack, since it is profiles that get demangled.
LazyStacks::Spelling demangled(LazyStacks::Spelling spelling, ProfileBuilder builder) {
  NodeId node = kRoot;
  for (const FrameId frame : spelling.frames) node = builder.tree().child(node, frame);
  builder.samples().row({node});

  const Profile named = with_demangled_names(std::move(builder).finish());
  spelling.tree = named.tree;
  node = named.samples[0].node;
  for (auto frame = spelling.frames.rbegin(); frame != spelling.frames.rend();
       ++frame, node = named.tree.node(node).parent) {
    *frame = named.tree.node(node).frame;
  }
  return spelling;
}

}  // namespace ingle
