#include "formats/merged_stacks.h"

#include "profile/tree_copy.h"

namespace ingle {

MergedStacks::MergedStacks(const Profile& profile, const Reduce& reduce) {
  TreeBuilder target;
  std::vector<FrameId> reduced(profile.tree.size().frames);  // 0 until it is made.
  const auto extend = [&](NodeId parent, NodeId node) {
    const FrameId frame = profile.tree.node(node).frame;
    if (reduced[at(frame)] == FrameId{}) reduced[at(frame)] = target.intern(reduce(frame, target));
    return target.child(parent, reduced[at(frame)]);
  };
  NodeMap<NodeId> map(profile.tree);
  node_of_sample.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) node_of_sample.push_back(map.map(sample.node, extend));
  tree = target.snapshot();
}

}  // namespace ingle
