#include "compare/changes/accounts.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/outermost.h"

namespace ingle::changes {
namespace {

// One set of stacks is as good as another that it is this much of.
constexpr double kNearlyAll = 0.97;
// A caller's other work says something if it is this large against the stacks in question.
constexpr double kTellingPart = 0.05;
constexpr size_t kFewestHours = 3;

using Key = std::tuple<Account::Part, uint32_t, uint32_t>;

void append_subtree(const StackSeries& series, uint32_t node, NodeSet& out) {
  const NodeSet below = series.subtree(node);
  // A recursive function's calls may lie within each other.
  out.insert(out.end(), out.empty() ? below.begin() : std::upper_bound(below.begin(), below.end(), out.back()),
             below.end());
}

std::map<Key, NodeSet> all_sets(const StackSeries& series, const std::vector<Function>& functions) {
  using Part = Account::Part;
  const std::vector<StackSeries::Node>& nodes = series.nodes();
  std::vector<uint32_t> function_of(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) function_of[node] = nodes[node].function;
  const std::vector<bool> outermost =
      outermost_nodes([&](uint32_t node) { return nodes[node].parent; }, function_of, functions.size());
  std::map<Key, NodeSet> sets;
  for (uint32_t node = 1; node < nodes.size(); ++node) {
    const uint32_t function = nodes[node].function;
    const uint32_t caller = own_caller(series, functions, node);
    const bool in_library = functions[function].in_library;
    if (nodes[node].self > 0) {
      sets[{Part::kSelf, function, 0}].push_back(node);
      if (!in_library || caller != 0) sets[{Part::kOwn, in_library ? caller : function, 0}].push_back(node);
    }
    if (!outermost[node]) continue;
    append_subtree(series, node, sets[{Part::kTotal, function, 0}]);
    if (caller != 0) append_subtree(series, node, sets[{Part::kCall, caller, function}]);
  }
  return sets;
}

bool ever_holds(const Hourly& values, const Hourly& whole, double share) {
  size_t run = 0;
  for (size_t hour = 0; hour < values.size() && run < kFewestHours; ++hour)
    run = values[hour] >= share * whole[hour] ? run + 1 : 0;
  return run == kFewestHours;
}

// Down from the root, for as long as one callee has most of the cost.
uint32_t innermost_of_all(const std::vector<StackSeries::Node>& nodes) {
  constexpr double kMost = 0.8;
  uint32_t found = 0;
  for (uint32_t node = 1; node < nodes.size(); ++node) {
    const bool is_heavier_root = nodes[node].parent == 0 && (found == 0 || nodes[node].total > nodes[found].total);
    if (is_heavier_root || nodes[node].total >= kMost * nodes[0].total) found = node;
  }
  return nodes[found].function;
}

}  // namespace

uint32_t own_caller(const StackSeries& series, const std::vector<Function>& functions, uint32_t node) {
  const std::vector<StackSeries::Node>& nodes = series.nodes();
  const uint32_t own = nodes[node].function;
  while (node != 0 && (nodes[node].function == own || functions[nodes[node].function].in_library))
    node = nodes[node].parent;
  return nodes[node].function;
}

NodeSet nodes_with(const StackSeries& series, uint32_t function) {
  NodeSet nodes;
  for (uint32_t node = 1; node < series.nodes().size(); ++node) {
    if (series.nodes()[node].function == function) append_subtree(series, node, nodes);
  }
  return nodes;
}

std::vector<Account> list_accounts(const StackSeries& series, const std::vector<Function>& functions,
                                   double least_share) {
  const double all = series.nodes()[0].total;
  std::vector<uint32_t> depths(functions.size());  // Where each was first met, which is later for a callee.
  for (auto node = static_cast<uint32_t>(series.nodes().size()); node-- > 0;)
    depths[series.nodes()[node].function] = node;
  std::vector<Account> found;
  for (auto& [key, nodes] : all_sets(series, functions)) {
    const double weight = series.weight_of(nodes);
    if (weight < kNearlyAll * all && ever_holds(series.sum(nodes), series.whole(), least_share))
      found.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), std::move(nodes), weight});
  }
  const auto rank = [&](const Account& a) {
    return std::tuple(a.weight, a.part, -int64_t{depths[a.function]}, a.callee);
  };
  std::sort(found.begin(), found.end(), [&](const Account& a, const Account& b) { return rank(a) < rank(b); });

  std::vector<Account> accounts;
  for (Account& account : found) {
    bool is_known = false;
    for (auto inner = accounts.rbegin(); inner != accounts.rend() && inner->weight >= kNearlyAll * account.weight;
         ++inner) {
      // One caller's part of a function does not stand for the function.
      if (inner->part == Account::Part::kCall && account.part != Account::Part::kCall) continue;
      is_known |= std::includes(account.nodes.begin(), account.nodes.end(), inner->nodes.begin(), inner->nodes.end());
    }
    if (!is_known) accounts.push_back(std::move(account));
  }
  accounts.push_back({Account::Part::kAll, innermost_of_all(series.nodes()), 0, series.subtree(0), all});
  return accounts;
}

std::optional<Reference> reference_for(const StackSeries& series, const NodeSet& nodes, Reference::Kind kind) {
  if (kind == Reference::kService) return Reference();
  if (kind != Reference::kCallers) return Reference{kind, {}};
  const std::vector<StackSeries::Node>& all = series.nodes();
  std::vector<double> before(nodes.size() + 1);
  for (size_t i = 0; i < nodes.size(); ++i) before[i + 1] = before[i] + all[nodes[i]].self;
  const auto weight_before = [&](uint32_t node) {
    return before[std::lower_bound(nodes.begin(), nodes.end(), node) - nodes.begin()];
  };
  const auto theirs_under = [&](uint32_t node) { return weight_before(all[node].end) - weight_before(node); };

  std::map<uint32_t, double> anchors;
  for (auto next = nodes.begin(); next != nodes.end();) {
    uint32_t anchor = *next;
    uint32_t end = anchor + 1;  // Of the widest subtree that is nearly all theirs, which shares one anchor.
    for (; anchor != 0 && all[anchor].total < (1 + kTellingPart) * theirs_under(anchor); anchor = all[anchor].parent)
      end = all[anchor].end;
    anchors[anchor] += weight_before(end) - before[next - nodes.begin()];
    next = std::lower_bound(next, nodes.end(), end);
  }
  Reference reference{kind, {}};
  bool is_narrower = false;
  for (const auto& [anchor, theirs] : anchors) {
    const double rest = all[anchor].total - theirs_under(anchor);
    if (rest > 0) reference.strata.push_back({anchor, theirs / rest, theirs});
    is_narrower |= rest > 0 && rest < kNearlyAll * (all[0].total - before.back());
  }
  return is_narrower ? std::optional(std::move(reference)) : std::nullopt;
}

}  // namespace ingle::changes
