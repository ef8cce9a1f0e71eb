#include "analysis/flame_graph.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/invert.h"
#include "analysis/wide_part.h"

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
std::vector<uint32_t> widest(std::vector<uint32_t> nodes, const std::vector<V>& width, size_t count) {
  if (count == 0 || count >= nodes.size()) return nodes;
  // Most nodes are far too narrow to have a chance, and are quickly told from the rest.
  const V least = width[nodes[0]] / static_cast<V>(count) / 16;
  const auto has_chance = [&](uint32_t node) { return width[node] >= least; };
  if (static_cast<size_t>(std::count_if(nodes.begin(), nodes.end(), has_chance)) > count)
    std::erase_if(nodes, std::not_fn(has_chance));
  std::nth_element(nodes.begin(), nodes.begin() + static_cast<ptrdiff_t>(count), nodes.end(),
                   [&](uint32_t a, uint32_t b) { return width[a] != width[b] ? width[a] > width[b] : a < b; });
  nodes.resize(count);
  return nodes;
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
PrunedTree<V> pruned(NameTree tree, std::vector<V> self, std::vector<double> base, const Pruning& wanted) {
  std::vector<V> total = tree.subtree_sums(self);
  const bool has_negatives = std::any_of(self.begin(), self.end(), [](V value) { return value < 0; });
  const std::vector<V> magnitudes = has_negatives ? widths_of(tree, self) : std::vector<V>();
  const std::vector<V>& width = has_negatives ? magnitudes : total;

  const std::vector<uint32_t> path = find_path(tree, wanted.zoom);
  std::vector<uint32_t> kept =
      path.size() > wanted.zoom.size() ? subtree_of(tree, path.back()) : std::vector{path.back()};
  const size_t zoomed_nodes = kept.size() + path.size() - 1;
  kept = widest(std::move(kept), width, wanted.max_boxes);
  kept.insert(kept.end(), path.begin(), path.end() - 1);
  const bool with_surroundings = !wanted.zoom.empty() && wanted.around != 0;
  if (with_surroundings) {
    const std::vector<uint32_t> around = widest(subtree_of(tree, 0), width, wanted.around);
    kept.insert(kept.end(), around.begin(), around.end());
    std::sort(kept.begin(), kept.end());
    kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  }
  const size_t omitted = (with_surroundings ? tree.nodes.size() : zoomed_nodes) - kept.size();
  std::vector<double> base_total = base.empty() ? std::vector<double>() : tree.subtree_sums(base);
  return {std::move(tree), std::move(self), std::move(total),     std::move(kept),
          omitted,         std::move(base), std::move(base_total)};
}

template <class V>
FlameGraph lay_out(PrunedTree<V> part, const CallTree& frames) {
  const NameTree& tree = part.tree;
  sort_by_name(tree, part.kept);
  FlameGraph graph{{"total"}, {""}, {{-1, 0, part.self[0], part.total[0]}}, part.omitted};
  std::vector<int32_t> box_of_node(tree.nodes.size());
  std::vector<uint32_t> kept_name(tree.names.size());  // 0 until the name is used.
  for (const uint32_t id : tree.depth_first(part.kept)) {
    if (id == 0) continue;
    const NameTree::Node& node = tree.nodes[id];
    if (kept_name[node.name] == 0) {
      kept_name[node.name] = static_cast<uint32_t>(graph.names.size());
      graph.names.push_back(tree.names[node.name]);
      graph.packages.push_back(name_in(Grouping::kPackage, frames, node.frame));
    }
    box_of_node[id] = static_cast<int32_t>(graph.boxes.size());
    graph.boxes.push_back(
        {box_of_node[node.parent], kept_name[node.name], part.self[id], part.total[id], node.inlined, node.folded});
  }
  for (size_t i = 0; i < part.kept.size() && !part.base_self.empty(); ++i) {
    FlameGraph::Box& box = graph.boxes[box_of_node[part.kept[i]]];
    box.base_self = part.base_self[part.kept[i]];
    box.base_total = part.base_total[part.kept[i]];
  }
  return graph;
}

template <class V>
V matched_value(const NameTree& tree, const std::vector<V>& self, const Pattern& pattern) {
  std::vector<bool> is_match(tree.names.size());
  for (size_t name = 0; name < is_match.size(); ++name) is_match[name] = pattern.matches(tree.names[name]);
  std::vector<bool> holds_match(tree.nodes.size());
  V sum{};
  for (size_t node = 1; node < tree.nodes.size(); ++node) {
    holds_match[node] = holds_match[tree.nodes[node].parent] || is_match[tree.nodes[node].name];
    if (holds_match[node]) sum += self[node];
  }
  return sum;
}

// The plain graph is the first that anyone sees, and needs no more than the wide part of a large tree.
template <class V>
std::optional<FlameGraph> plain_graph(const Profile& profile, const std::vector<V>& values,
                                      const FlameOptions& options) {
  const Reshaping& shape = options.shape;
  if (shape.inverted || shape.fold_recursion || shape.fold_frameworks || !shape.root.empty() || options.match ||
      options.base != nullptr || !options.pruning.zoom.empty())
    return {};
  std::optional<PrunedTree<V>> part = wide_part(profile, values, options.pruning.max_boxes);
  if (!part) return {};
  part->kept = widest(subtree_of(part->tree, 0), part->total, options.pruning.max_boxes);
  part->omitted += part->tree.nodes.size() - part->kept.size();
  return lay_out(std::move(*part), profile.tree);
}

}  // namespace

FlameGraph flame_graph(const Profile& profile, const Column& column, const FlameOptions& options) {
  auto plain = std::visit([&](const auto& values) { return plain_graph(profile, values, options); }, column.values);
  if (plain) return std::move(*plain);
  NameTree tree = reshaped(NameTree(profile, column), profile.tree, options.shape);
  const auto draw = [&](const auto& values) {
    auto self = tree.self_values(values);
    std::vector<double> base = options.base != nullptr ? tree.self_values(*options.base) : std::vector<double>();
    if (!options.shape.root.empty()) self[0] = 0;
    if (!options.shape.root.empty() && !base.empty()) base[0] = 0;
    std::optional<Number> matched;
    if (options.match) matched = matched_value(tree, self, *options.match);
    FlameGraph graph =
        lay_out(options.shape.inverted ? inverted(std::move(tree), self, base, options.pruning)
                                       : pruned(std::move(tree), std::move(self), std::move(base), options.pruning),
                profile.tree);
    graph.matched = matched;
    return graph;
  };
  return std::visit(draw, column.values);
}

}  // namespace ingle
