#include "analysis/top.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "analysis/name_tree.h"

namespace ingle {
namespace {

// For each node, whether no node above it has its name. Only those add to a function's total.
std::vector<bool> outermost_calls(const NameTree& tree) {
  std::vector<uint32_t> all(tree.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<bool> outermost(tree.nodes.size());
  std::vector<uint32_t> times_on_path(tree.names.size());
  uint32_t path_end = 0;
  for (const uint32_t node : tree.depth_first(all)) {
    if (node == 0) continue;
    for (; path_end != tree.nodes[node].parent; path_end = tree.nodes[path_end].parent) {
      --times_on_path[tree.nodes[path_end].name];
    }
    outermost[node] = times_on_path[tree.nodes[node].name]++ == 0;
    path_end = node;
  }
  return outermost;
}

template <class V>
Top rank(const NameTree& tree, const std::vector<V>& values, size_t limit) {
  const std::vector<V> node_self = tree.self_values(values);
  const std::vector<V> node_total = tree.subtree_sums(node_self);
  const std::vector<bool> outermost = outermost_calls(tree);
  std::vector<V> self(tree.names.size());
  std::vector<V> total(tree.names.size());
  for (size_t node = 1; node < tree.nodes.size(); ++node) {
    self[tree.nodes[node].name] += node_self[node];
    if (outermost[node]) total[tree.nodes[node].name] += node_total[node];
  }

  std::vector<uint32_t> order;
  for (uint32_t name = 0; name < tree.names.size(); ++name) {
    if (self[name] != 0 || total[name] != 0) order.push_back(name);
  }
  const auto key = [&](uint32_t name) {
    return std::tuple(-std::abs(self[name]), -std::abs(total[name]), std::string_view(tree.names[name]));
  };
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); });

  Top top{.function_count = order.size()};
  if (limit != 0 && limit < order.size()) order.resize(limit);
  for (const uint32_t name : order) top.functions.push_back({tree.names[name], self[name], total[name]});
  return top;
}

}  // namespace

Top top_functions(const Profile& profile, const Column& column, size_t limit) {
  const NameTree tree(profile, column);
  return std::visit([&](const auto& values) { return rank(tree, values, limit); }, column.values);
}

}  // namespace ingle
