#include "analysis/calls.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/function_search.h"
#include "base/hash.h"
#include "base/id_index.h"

namespace ingle {
namespace {

struct Edge {
  uint32_t caller = 0;
  uint32_t callee = 0;
  bool inlined = true;
};

// The calls from or to a chosen name. Edge 0 stands for all the others.
struct Edges {
  std::vector<Edge> list = {{}};
  std::vector<uint32_t> of_node;
};

Edges find_edges(const NameTree& tree, const std::vector<FunctionCalls*>& chosen) {
  Edges edges{.of_node = std::vector<uint32_t>(tree.nodes.size())};
  IdIndex index;
  index.add(0);
  for (size_t id = 1; id < tree.nodes.size(); ++id) {
    const NameTree::Node& node = tree.nodes[id];
    const Edge edge{tree.nodes[node.parent].name, node.name};
    if (node.parent == 0 || (chosen[edge.caller] == nullptr && chosen[edge.callee] == nullptr)) continue;
    const uint32_t found = index.find_or_add(hash_words(edge.caller, edge.callee), [&](uint32_t known) {
      return known != 0 && edges.list[known].caller == edge.caller && edges.list[known].callee == edge.callee;
    });
    if (found == edges.list.size()) edges.list.push_back(edge);
    edges.list[found].inlined &= node.inlined;
    edges.of_node[id] = found;
  }
  return edges;
}

template <class V>
void add_edges(const NameTree& tree, const std::vector<V>& values, const std::vector<FunctionCalls*>& chosen) {
  const Edges edges = find_edges(tree, chosen);
  const std::vector<V> node_total = tree.subtree_sums(tree.self_values(values));
  const std::vector<bool> outermost = tree.outermost(edges.of_node, edges.list.size());
  std::vector<V> totals(edges.list.size());
  for (size_t node = 1; node < tree.nodes.size(); ++node) {
    if (outermost[node]) totals[edges.of_node[node]] += node_total[node];
  }
  for (size_t id = 1; id < totals.size(); ++id) {
    const Edge& edge = edges.list[id];
    if (totals[id] == 0) continue;
    if (auto* callee = chosen[edge.callee])
      callee->callers.push_back({tree.names[edge.caller], totals[id], edge.inlined});
    if (auto* caller = chosen[edge.caller])
      caller->callees.push_back({tree.names[edge.callee], totals[id], edge.inlined});
  }
}

void sort_edges(std::vector<CallEdge>& edges) {
  const auto key = [](const CallEdge& edge) {
    return std::tuple(-std::abs(as_double(edge.total)), std::string_view(edge.name));
  };
  std::sort(edges.begin(), edges.end(), [&](const CallEdge& a, const CallEdge& b) { return key(a) < key(b); });
}

}  // namespace

Calls calls_of(const Profile& profile, const Column& column, const Pattern& pattern, size_t limit) {
  const NameTree tree(profile, column);
  std::vector<FunctionCost> costs = costs_by_name(tree, column);
  const FunctionSearch search(pattern.text());
  std::erase_if(costs, [&](const FunctionCost& cost) { return !search.matches(cost.name); });
  const Top top = rank(std::move(costs), {limit, Order::kTotal});

  Calls calls{std::vector<FunctionCalls>(top.functions.size()), top.function_count};
  if (top.functions.empty()) calls.near_names = search.near_names(tree.names);
  std::map<std::string_view, FunctionCalls*> by_name;
  for (size_t i = 0; i < top.functions.size(); ++i) {
    calls.functions[i].cost = top.functions[i];
    by_name[top.functions[i].name] = &calls.functions[i];
  }
  std::vector<FunctionCalls*> chosen(tree.names.size());
  for (size_t name = 0; name < chosen.size(); ++name) {
    if (const auto found = by_name.find(tree.names[name]); found != by_name.end()) chosen[name] = found->second;
  }
  std::visit([&](const auto& values) { add_edges(tree, values, chosen); }, column.values);
  for (FunctionCalls& function : calls.functions) {
    sort_edges(function.callers);
    sort_edges(function.callees);
  }
  return calls;
}

}  // namespace ingle
