#include "analysis/flame_graph.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/name_tree.h"

namespace ingle {
namespace {

// The nodes from the root down that have those names. There are fewer if the tree has no such path.
std::vector<uint32_t> find_path(const NameTree& tree, const std::vector<std::string>& names) {
  std::vector<uint32_t> path = {0};
  for (uint32_t node = 1; node < tree.nodes.size() && path.size() <= names.size(); ++node) {
    if (tree.nodes[node].parent == path.back() && tree.names[tree.nodes[node].name] == names[path.size() - 1])
      path.push_back(node);
  }
  return path;
}

// It comes first.
std::vector<uint32_t> subtree_of(const NameTree& tree, uint32_t top) {
  std::vector<uint32_t> nodes(top == 0 ? tree.nodes.size() : 1);
  std::iota(nodes.begin(), nodes.end(), top);
  std::vector<bool> inside(tree.nodes.size());
  inside[top] = true;
  for (uint32_t node = top + 1; top != 0 && node < tree.nodes.size(); ++node) {
    if (!inside[tree.nodes[node].parent]) continue;
    inside[node] = true;
    nodes.push_back(node);
  }
  return nodes;
}

// Width is a sum of magnitudes, so a parent is never narrower than its child, even with negative values. Ties go to
// the lower id, which again is the parent. What is kept therefore holds the parent of each node but the first.
template <class V>
void keep_widest(std::vector<uint32_t>& nodes, const std::vector<V>& width, size_t count) {
  // Most nodes are far too narrow to have a chance, and are quickly told from the rest.
  const V least = width[nodes[0]] / static_cast<V>(count) / 16;
  const auto has_chance = [&](uint32_t node) { return width[node] >= least; };
  if (static_cast<size_t>(std::count_if(nodes.begin(), nodes.end(), has_chance)) > count)
    std::erase_if(nodes, std::not_fn(has_chance));
  std::nth_element(nodes.begin(), nodes.begin() + static_cast<ptrdiff_t>(count), nodes.end(),
                   [&](uint32_t a, uint32_t b) { return width[a] != width[b] ? width[a] > width[b] : a < b; });
  nodes.resize(count);
}

template <class V>
std::vector<V> widths_of(const NameTree& tree, std::vector<V> self) {
  for (V& value : self) value = std::abs(value);
  return tree.subtree_sums(std::move(self));
}

void sort_by_name(const NameTree& tree, std::vector<uint32_t>& nodes) {
  const auto name = [&](uint32_t node) { return node == 0 ? std::string_view() : tree.names[tree.nodes[node].name]; };
  std::sort(nodes.begin(), nodes.end(), [&](uint32_t a, uint32_t b) {
    return tree.nodes[a].parent != tree.nodes[b].parent ? tree.nodes[a].parent < tree.nodes[b].parent
                                                        : name(a) < name(b);
  });
}

template <class V>
FlameGraph lay_out(const NameTree& tree, const std::vector<V>& values, size_t max_boxes,
                   const std::vector<std::string>& zoom) {
  const std::vector<V> self = tree.self_values(values);
  const std::vector<V> total = tree.subtree_sums(self);
  const std::vector<uint32_t> path = find_path(tree, zoom);
  std::vector<uint32_t> kept = path.size() > zoom.size() ? subtree_of(tree, path.back()) : std::vector{path.back()};
  const size_t omitted = max_boxes != 0 && kept.size() > max_boxes ? kept.size() - max_boxes : 0;
  const bool has_negatives = std::any_of(values.begin(), values.end(), [](V value) { return value < 0; });
  if (omitted != 0)
    has_negatives ? keep_widest(kept, widths_of(tree, self), max_boxes) : keep_widest(kept, total, max_boxes);
  kept.insert(kept.end(), path.begin(), path.end() - 1);
  sort_by_name(tree, kept);

  FlameGraph graph{{"total"}, {{-1, 0, self[0], total[0]}}, omitted};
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

FlameGraph flame_graph(const Profile& profile, const Column& column, size_t max_boxes,
                       const std::vector<std::string>& zoom) {
  const NameTree tree(profile, column);
  return std::visit([&](const auto& values) { return lay_out(tree, values, max_boxes, zoom); }, column.values);
}

}  // namespace ingle
