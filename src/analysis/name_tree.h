#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace ingle {

// What a frame is known by.
enum class Grouping { kFunction, kLine, kFile, kPackage };

std::string name_in(Grouping grouping, const CallTree& tree, FrameId id);

// The stacks that have a value in one column, by name alone: frames that differ only in what the grouping
// leaves out are one node. Node 0 is the root, and a parent comes before its children.
struct NameTree {
  struct Node {
    uint32_t parent = 0;
    uint32_t name = 0;     // An index into `names`. The root has none.
    FrameId frame{};       // One of those that it stands for.
    bool inlined = false;  // At every call that the node stands for.
    bool folded = false;   // By reshaped().
  };

  std::vector<std::string> names;
  std::vector<Node> nodes;
  std::vector<uint32_t> node_of_sample;  // The root for a sample whose value is zero.

  NameTree() = default;  // For a NameGrower to fill.
  NameTree(const Profile& profile, const Column& column, Grouping grouping = Grouping::kFunction);

  // For each node, the sum of `values` over its own samples.
  template <class V>
  std::vector<V> self_values(const std::vector<V>& values) const {
    std::vector<V> self(nodes.size());
    for (size_t row = 0; row < values.size(); ++row) self[node_of_sample[row]] += values[row];
    return self;
  }

  // For each node, its own entry of `self` plus those of all below it.
  template <class V>
  std::vector<V> subtree_sums(std::vector<V> self) const {
    for (size_t node = nodes.size() - 1; node > 0; --node) self[nodes[node].parent] += self[node];
    return self;
  }

  // For each node, whether no node above it has its key. Only those add to the total of a key, so that recursion counts
  // once. Keys are below `key_count`, and the root's is never looked at.
  std::vector<bool> outermost(const std::vector<uint32_t>& keys, size_t key_count) const;

  // The same, by name.
  std::vector<bool> outermost() const;

  // For each name, one of its frames.
  std::vector<FrameId> frames_of_names() const;

  // `chosen` in depth-first order, with siblings in the order given. It must hold the root and each node's parent.
  std::vector<uint32_t> depth_first(const std::vector<uint32_t>& chosen) const;
};

}  // namespace ingle
