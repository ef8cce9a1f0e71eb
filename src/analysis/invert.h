#pragma once

#include <vector>

#include "analysis/flame_graph.h"
#include "analysis/name_tree.h"

namespace ingle {

// The part of a tree that a flame graph shows.
template <class V>
struct PrunedTree {
  NameTree tree;
  std::vector<V> self;  // By node.
  std::vector<V> total;
  std::vector<uint32_t> kept;  // With the parent of each.
  size_t omitted = 0;
  std::vector<double> base_self;  // See FlameOptions::base. These two may be empty.
  std::vector<double> base_total;
};

// Turns the stacks round, so that they start at their leaves. `self` has their values, and `base`, unless it is empty,
// the base's part of each. The whole result can have as many nodes as all the stacks have frames, so only the wanted
// ones are made, and `omitted` counts only the children of those. V is int64_t or double.
template <class V>
PrunedTree<V> inverted(NameTree tree, const std::vector<V>& self, const std::vector<double>& base,
                       const Pruning& wanted);

}  // namespace ingle
