// For writers whose frames hold less than ours, so that stacks which differ here are equal there.
#pragma once

#include <functional>
#include <vector>

#include "profile/profile.h"
#include "profile/tree_builder.h"

namespace ingle {

struct MergedStacks {
  // Makes what is kept of one of the profile's frames, with its strings interned in `target`.
  using Reduce = std::function<Frame(FrameId frame, TreeBuilder& target)>;

  CallTree tree;                       // Holds only what samples use.
  std::vector<NodeId> node_of_sample;  // Samples that differ only in their labels share a node.

  MergedStacks(const Profile& profile, const Reduce& reduce);

  // For each node, the sum of a column's `values` over its own samples.
  template <class V>
  std::vector<V> self_values(const std::vector<V>& values) const {
    std::vector<V> self(tree.size().nodes);
    for (size_t row = 0; row < values.size(); ++row) self[at(node_of_sample[row])] += values[row];
    return self;
  }
};

}  // namespace ingle
