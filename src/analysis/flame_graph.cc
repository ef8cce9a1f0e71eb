#include "analysis/flame_graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/name_tree.h"

namespace ingle {
namespace {

// Width is a sum of magnitudes, so a parent is never narrower than its child, even with negative values. Ties go to
// the lower id, which again is the parent. The result therefore holds the parent of each of its nodes.
template <class V>
std::vector<uint32_t> widest_nodes(const NameTree& tree, std::vector<V> self, size_t count) {
  std::vector<uint32_t> nodes(tree.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  if (count == 0 || count >= nodes.size()) return nodes;
  for (V& value : self) value = std::abs(value);
  const std::vector<V> width = tree.subtree_sums(std::move(self));
  std::nth_element(nodes.begin(), nodes.begin() + static_cast<ptrdiff_t>(count), nodes.end(),
                   [&](uint32_t a, uint32_t b) { return width[a] != width[b] ? width[a] > width[b] : a < b; });
  nodes.resize(count);
  return nodes;
}

void sort_by_name(const NameTree& tree, std::vector<uint32_t>& nodes) {
  const auto name = [&](uint32_t node) { return node == 0 ? std::string_view() : tree.names[tree.nodes[node].name]; };
  std::sort(nodes.begin(), nodes.end(), [&](uint32_t a, uint32_t b) {
    return tree.nodes[a].parent != tree.nodes[b].parent ? tree.nodes[a].parent < tree.nodes[b].parent
                                                        : name(a) < name(b);
  });
}

template <class V>
FlameGraph lay_out(const NameTree& tree, const std::vector<V>& values, size_t max_boxes) {
  const std::vector<V> self = tree.self_values(values);
  const std::vector<V> total = tree.subtree_sums(self);
  std::vector<uint32_t> kept = widest_nodes(tree, self, max_boxes);
  sort_by_name(tree, kept);

  FlameGraph graph{{"total"}, {{-1, 0, self[0], total[0]}}, tree.nodes.size() - kept.size()};
  std::vector<int32_t> box_of_node(tree.nodes.size());
  std::vector<uint32_t> kept_name(tree.names.size());  // 0 until the name is used.
  for (const uint32_t id : tree.depth_first(kept)) {
    if (id == 0) continue;
    const NameTree::Node& node = tree.nodes[id];
    if (kept_name[node.name] == 0) {
      kept_name[node.name] = static_cast<uint32_t>(graph.names.size());
      graph.names.push_back(tree.names[node.name]);
    }
    box_of_node[id] = static_cast<int32_t>(graph.boxes.size());
    graph.boxes.push_back({box_of_node[node.parent], kept_name[node.name], self[id], total[id], node.inlined});
  }
  return graph;
}

}  // namespace

FlameGraph flame_graph(const Profile& profile, const Column& column, size_t max_boxes) {
  const NameTree tree(profile, column);
  return std::visit([&](const auto& values) { return lay_out(tree, values, max_boxes); }, column.values);
}

}  // namespace ingle
