#include "compare/bill_accounts.h"

#include <algorithm>
#include <cmath>

#include "analysis/subject.h"
#include "compare/blame.h"
#include "compare/statistics.h"

namespace ingle {
namespace {

constexpr uint32_t kNoAccount = UINT32_MAX;
constexpr double kFewestDegrees = 4;

// By node. A function that is made to assist the collector does not pay for that. The stacks of a gauge say who holds
// something, and the collector is there a holder like any other.
std::vector<bool> collector_nodes(const JointTree& tree, Kind kind) {
  static const Subject kCollector = *Subject::of_category("gc");
  std::vector<bool> inside(tree.nodes.size());
  if (kind == Kind::kGauge) return inside;
  std::vector<bool> collects;
  collects.reserve(tree.frames.size());
  for (const JointTree::Frame& frame : tree.frames)
    collects.push_back(frame.answers_to([](const Site& site) { return kCollector.functions->matches(site.function); }));
  for (size_t node = 1; node < inside.size(); ++node)
    inside[node] = inside[tree.nodes[node].parent] || collects[tree.nodes[node].frame];
  return inside;
}

// By run: what turns a value into its part of the fleet's level.
std::vector<double> weights_of(const Runs& side) {
  std::vector<double> weights;
  weights.reserve(side.runs.size());
  for (const Run& run : side.runs) weights.push_back(run.seconds > 0 ? run.replicas / run.seconds : 0);
  return weights;
}

}  // namespace

double BillAccounts::Account::size() const { return std::max(std::abs(levels[kBase]), std::abs(levels[kTarget])); }

BillAccounts::BillAccounts(Both<const Runs*> sides, const JointTree& tree)
    : sample_values{sides[kBase]->sample_value, sides[kTarget]->sample_value},
      in_library(library_frames(tree, sample_values)),
      charged(charged_nodes(tree, in_library)),
      base_by_node(tree.nodes.size()) {
  // A side with no profiles may not know its type.
  const Runs& typed = *sides[tree.values[kBase].empty() ? kTarget : kBase];
  const std::vector<bool> collects = collector_nodes(tree, typed.column().type.kind);
  const size_t base_runs = sides[kBase]->runs.size();
  std::vector<uint32_t> account_of(tree.frames.size(), kNoAccount);
  const auto account_for = [&](uint32_t frame) -> Account& {
    if (account_of[frame] == kNoAccount) {
      account_of[frame] = static_cast<uint32_t>(accounts.size());
      accounts.push_back({.frame = frame, .first_value = values_.size()});
      values_.resize(values_.size() + base_runs + sides[kTarget]->runs.size());
    }
    return accounts[account_of[frame]];
  };
  for (const size_t side : {kBase, kTarget}) {
    const std::vector<double> weights = weights_of(*sides[side]);
    for (const Run& run : sides[side]->runs) seconds[side].push_back(run.seconds);
    for (const double weight : weights)
      sample_levels[side] += sample_values[side] * weight / static_cast<double>(weights.size());
    loads[side].resize(weights.size());
    for (const JointTree::Value& value : tree.values[side]) {
      const double level = value.value * weights[value.run];
      totals[side] += level;
      if (collects[value.node]) collector[side] += level;
      if (collects[value.node] || value.node == 0) continue;
      Account& account = account_for(tree.nodes[charged[value.node]].frame);
      account.levels[side] += level;
      values_[account.first_value + side * base_runs + value.run] += value.value;
      loads[side][value.run] += std::abs(value.value);
      if (side == kBase) base_by_node[charged[value.node]] += level;
    }
  }
  std::sort(accounts.begin(), accounts.end(), [](const Account& a, const Account& b) {
    return std::pair(-a.size(), a.frame) < std::pair(-b.size(), b.frame);
  });
}

std::optional<double> BillAccounts::dispersion(const Account& account, const Both<std::vector<double>>& exposures,
                                               bool is_share) const {
  const auto own = std::span(values_).subspan(account.first_value);
  const Both<size_t> runs = {seconds[kBase].size(), seconds[kTarget].size()};
  const Difference difference(
      {Measured{own.first(runs[kBase]), exposures[kBase], sample_values[kBase]},
       Measured{own.subspan(runs[kBase], runs[kTarget]), exposures[kTarget], sample_values[kTarget]}},
      is_share);
  return difference.degrees() >= kFewestDegrees ? std::optional(difference.dispersion()) : std::nullopt;
}

}  // namespace ingle
