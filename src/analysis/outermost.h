#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace ingle {

// For each node of a tree, whether no node above it has its key. Only those add to the total of a key, so that
// recursion counts once. Node 0 is the root, whose key is never looked at, and a parent comes before its children.
// `parent_of(node)` gives a node's parent, and keys are below `key_count`.
//
// In depth-first order a subtree is one run of places, so a node is below another if its place is before that one's
// end.
template <class ParentOf>
std::vector<bool> outermost_nodes(ParentOf parent_of, const std::vector<uint32_t>& keys, size_t key_count) {
  const auto count = static_cast<uint32_t>(keys.size());
  std::vector<uint32_t> sizes(count, 1);
  for (uint32_t node = count - 1; node > 0; --node) sizes[parent_of(node)] += sizes[node];
  std::vector<uint32_t> node_at(count);
  std::vector<uint32_t> next_free(count, 1);  // The place for a node's next child.
  for (uint32_t node = 1; node < count; ++node) {
    const uint32_t place = std::exchange(next_free[parent_of(node)], next_free[parent_of(node)] + sizes[node]);
    node_at[place] = node;
    next_free[node] = place + 1;
  }
  std::vector<bool> result(count);
  std::vector<uint32_t> end_of_key(key_count);
  for (uint32_t place = 1; place < count; ++place) {
    const uint32_t node = node_at[place];
    if (place < end_of_key[keys[node]]) continue;
    result[node] = true;
    end_of_key[keys[node]] = place + sizes[node];
  }
  return result;
}

}  // namespace ingle
