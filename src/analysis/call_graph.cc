#include "analysis/call_graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/hash.h"
#include "base/id_index.h"

namespace ingle {
namespace {

constexpr uint32_t kLeftOut = UINT32_MAX;

// `numbers` gives each name its index in the graph, or kLeftOut. A function's calls of itself are no calls here.
template <class V>
std::vector<CallGraph::Call> calls_between(const NameTree& tree, const std::vector<V>& node_total,
                                           const std::vector<uint32_t>& numbers) {
  std::vector<CallGraph::Call> calls = {{kLeftOut, kLeftOut}};  // The first stands for no call.
  IdIndex index;
  index.add(0);
  std::vector<uint32_t> call_of_node(tree.nodes.size());
  std::vector<uint32_t> last_kept(tree.nodes.size(), kLeftOut);  // The number of the innermost on each stack.
  for (size_t id = 1; id < tree.nodes.size(); ++id) {
    const NameTree::Node& node = tree.nodes[id];
    const uint32_t caller = last_kept[node.parent];
    const uint32_t callee = numbers[node.name];
    last_kept[id] = callee != kLeftOut ? callee : caller;
    if (caller == kLeftOut || callee == kLeftOut || caller == callee) continue;
    call_of_node[id] = index.find_or_add(hash_words(caller, callee), [&](uint32_t known) {
      return calls[known].caller == caller && calls[known].callee == callee;
    });
    if (call_of_node[id] == calls.size()) calls.push_back({caller, callee, V{}, true});
    calls[call_of_node[id]].indirect &= numbers[tree.nodes[node.parent].name] == kLeftOut;
  }
  const std::vector<bool> outermost = tree.outermost(call_of_node, calls.size());
  for (size_t id = 1; id < tree.nodes.size(); ++id) {
    if (outermost[id] && call_of_node[id] != 0) std::get<V>(calls[call_of_node[id]].total) += node_total[id];
  }
  calls.erase(calls.begin());
  return calls;
}

// The indexes of the names that are kept, in the graph's order.
std::vector<uint32_t> choose_names(const std::vector<FunctionCost>& costs, const std::vector<CallGraph::Call>& calls,
                                   size_t limit, size_t& count) {
  const auto size = [&](uint32_t name) { return std::abs(as_double(costs[name].total)); };
  std::vector<double> heaviest_call(costs.size());
  for (const CallGraph::Call& call : calls)
    heaviest_call[call.caller] = std::max(heaviest_call[call.caller], std::abs(as_double(call.total)));
  const auto by_total = [&](uint32_t name) { return std::tuple(-size(name), std::string_view(costs[name].name)); };
  const auto by_weight = [&](uint32_t name) {
    const double own = std::max(size(name) - heaviest_call[name], std::abs(as_double(costs[name].self)));
    return std::tuple(-own, by_total(name));
  };
  std::vector<uint32_t> names(costs.size());
  std::iota(names.begin(), names.end(), 0);
  std::erase_if(names, [&](uint32_t name) { return size(name) == 0; });
  count = names.size();
  std::sort(names.begin(), names.end(), [&](uint32_t a, uint32_t b) { return by_weight(a) < by_weight(b); });
  if (limit != 0 && limit < count) names.resize(limit);
  std::sort(names.begin(), names.end(), [&](uint32_t a, uint32_t b) { return by_total(a) < by_total(b); });
  return names;
}

}  // namespace

CallGraph call_graph(const Profile& profile, const Column& column, const Reshaping& shape, size_t limit) {
  const NameTree tree = reshaped(NameTree(profile, column), profile.tree, shape);
  const std::vector<FunctionCost> costs = costs_by_name(tree, column);
  const std::vector<FrameId> frames = tree.frames_of_names();
  CallGraph graph;
  const auto fill = [&](const auto& values) {
    const auto node_total = tree.subtree_sums(tree.self_values(values));
    std::vector<uint32_t> numbers(costs.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto kept = choose_names(costs, calls_between(tree, node_total, numbers), limit, graph.function_count);
    std::fill(numbers.begin(), numbers.end(), kLeftOut);
    for (const uint32_t name : kept) {
      numbers[name] = static_cast<uint32_t>(graph.functions.size());
      graph.functions.push_back(costs[name]);
      graph.packages.push_back(name_in(Grouping::kPackage, profile.tree, frames[name]));
    }
    graph.calls = calls_between(tree, node_total, numbers);
  };
  std::visit(fill, column.values);
  std::sort(graph.calls.begin(), graph.calls.end(), [](const CallGraph::Call& a, const CallGraph::Call& b) {
    return std::tie(a.caller, a.callee) < std::tie(b.caller, b.callee);
  });
  return graph;
}

}  // namespace ingle
