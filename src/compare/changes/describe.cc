#include "compare/changes/describe.h"

#include <algorithm>
#include <map>
#include <utility>

namespace ingle::changes {
namespace {

constexpr size_t kMostPoints = 168;
constexpr size_t kMostThrough = 3;
// A library's change is its caller's if that one has this much of its cost.
constexpr double kMostOfCost = 0.8;

// The suspects that make one change, the surest first.
struct Charge {
  FoundChange change;
  std::vector<const Suspect*> suspects;
};

// By node: the lower level over the higher. Each suspect was measured on what the earlier ones had left.
std::map<uint32_t, double> low_parts_of(const std::vector<const Suspect*>& suspects) {
  std::map<uint32_t, double> parts;
  for (const Suspect* suspect : suspects) {
    for (const uint32_t node : suspect->account.nodes)
      parts.try_emplace(node, 1).first->second *= suspect->extent.low_part;
  }
  return parts;
}

class Describer {
 public:
  Describer(const StackSeries& series, const std::vector<Function>& functions, const ServiceFacts& facts,
            const std::vector<Rollout>& rollouts)
      : series_(series), functions_(functions), facts_(facts), rollouts_(rollouts) {
    for (const Nanos hour : series.hours()) levels_.push_back(facts.levels.contains(hour) ? facts.levels.at(hour) : 0);
  }

  // With its name and its time.
  FoundChange outline(const Suspect& suspect) const {
    FoundChange change;
    name(suspect.account, change);
    date(suspect, change);
    return change;
  }

  // The stacks of its suspects may overlap, and each counts once.
  void measure(Charge& charge) const {
    const Suspect& surest = *charge.suspects.front();
    NodeSet nodes;
    Hourly lowered(levels_.size());
    for (const auto& [node, low_part] : low_parts_of(charge.suspects)) {
      nodes.push_back(node);
      for (size_t hour = 0; hour < lowered.size(); ++hour) lowered[hour] += low_part * series_.recorded(node, hour);
    }
    const Hourly recorded = series_.recorded(nodes);
    size(surest, recorded, lowered, charge.change);
    draw(surest, recorded, charge.change);
  }

 private:
  // By the weight of the account's stacks, the heaviest first.
  using Ranking = std::vector<std::pair<double, uint32_t>>;

  // `function_at(node, child)` is given the innermost node of the account's function in each stack, and the next.
  template <class FunctionAt>
  Ranking rank(const Account& account, FunctionAt function_at) const {
    const std::vector<StackSeries::Node>& nodes = series_.nodes();
    std::map<uint32_t, double> weights;
    for (const uint32_t leaf : account.nodes) {
      uint32_t node = leaf;
      uint32_t child = 0;
      for (; node != 0 && nodes[node].function != account.function; node = nodes[node].parent) child = node;
      if (const uint32_t function = node == 0 ? 0 : function_at(node, child)) weights[function] += nodes[leaf].self;
    }
    Ranking ranking;
    for (const auto& [function, weight] : weights) ranking.emplace_back(weight, function);
    std::sort(ranking.begin(), ranking.end(), std::greater());
    return ranking;
  }

  // When all of a library function's work changes alike under one caller, the caller gives it more to do.
  void name(const Account& account, FoundChange& change) const {
    const Function& function = functions_[account.function];
    change.function = function.name;
    change.is_of_whole_service = account.part == Account::Part::kAll;
    if (change.is_of_whole_service) return;
    if (account.part == Account::Part::kCall) {
      change.through = {functions_[account.callee].name};
      return;
    }
    if (function.in_library && (account.part == Account::Part::kTotal || function.hides_callees)) {
      const Ranking callers =
          rank(account, [&](uint32_t node, uint32_t) { return own_caller(series_, functions_, node); });
      if (!callers.empty() && callers[0].first >= kMostOfCost * account.weight) {
        change.through = {std::exchange(change.function, functions_[callers[0].second].name)};
        return;
      }
    }
    const Ranking callees = rank(account, [&](uint32_t, uint32_t child) { return series_.nodes()[child].function; });
    for (size_t i = 0; i < std::min(kMostThrough, callees.size()); ++i)
      change.through.push_back(functions_[callees[i].second].name);
  }

  // The higher side is taken as it was recorded, and the lower as it would have been at the same traffic.
  void size(const Suspect& suspect, const Hourly& recorded, const Hourly& lowered, FoundChange& change) const {
    const bool rose = suspect.shift.jump.value > 0;
    const size_t from = rose ? suspect.shift.last : suspect.extent.from;
    const size_t to = rose ? suspect.extent.to : suspect.shift.first;
    const auto level_of = [&](const Hourly& samples) {
      double level = 0;
      for (size_t hour = from; hour < to; ++hour)
        level += samples[hour] / series_.whole()[hour] * levels_[hour] / static_cast<double>(to - from);
      return level;
    };
    change.before = level_of(rose ? lowered : recorded);
    change.after = level_of(rose ? recorded : lowered);
    if (const double whole = level_of(series_.whole()); whole > 0) change.share = change.delta() / whole;
  }

  void draw(const Suspect& suspect, const Hourly& recorded, FoundChange& change) const {
    const size_t count = std::min(kMostPoints, recorded.size());
    const size_t first =
        std::min(suspect.shift.first - std::min(suspect.shift.first, count / 2), recorded.size() - count);
    for (size_t hour = first; hour < first + count; ++hour) {
      const double share = recorded[hour] / series_.whole()[hour];
      change.chart.push_back({series_.hours()[hour], share * levels_[hour], share});
    }
  }

  void date(const Suspect& suspect, FoundChange& change) const {
    const std::vector<Nanos>& hours = series_.hours();
    const Shift& shift = suspect.shift;
    change.time = hours[shift.first];
    change.base.range = {hours[suspect.extent.from], hours[shift.first]};
    change.target.range = {hours[shift.last], hours[suspect.extent.to - 1] + kHour};
    if (!shift.rollout) return;
    const Rollout& rollout = rollouts_[*shift.rollout];
    change.time = rollout.took_off;
    change.deploy = {facts_.build_label, facts_.builds[rollout.from], facts_.builds[rollout.to], rollout.time};
  }

  const StackSeries& series_;
  const std::vector<Function>& functions_;
  const ServiceFacts& facts_;
  const std::vector<Rollout>& rollouts_;
  Hourly levels_;
};

bool belongs_to(const Charge& charge, const Suspect& suspect, const FoundChange& change) {
  const FoundChange& known = charge.change;
  return known.function == change.function && known.is_of_whole_service == change.is_of_whole_service &&
         std::abs(known.time - change.time) <= 2 * kHour &&
         charge.suspects.front()->shift.jump.value * suspect.shift.jump.value > 0;
}

void add_to(std::vector<Charge>& charges, const Suspect& suspect, FoundChange change) {
  const auto same = std::find_if(charges.begin(), charges.end(),
                                 [&](const Charge& charge) { return belongs_to(charge, suspect, change); });
  if (same == charges.end()) return charges.push_back({std::move(change), {&suspect}});
  same->suspects.push_back(&suspect);
  std::vector<std::string>& through = same->change.through;
  for (std::string& name : change.through) {
    if (std::find(through.begin(), through.end(), name) == through.end()) through.push_back(std::move(name));
  }
}

}  // namespace

std::vector<FoundChange> describe_changes(const std::vector<Suspect>& suspects, const StackSeries& series,
                                          const std::vector<Function>& functions, const ServiceFacts& facts,
                                          const std::vector<Rollout>& rollouts) {
  const Describer describer(series, functions, facts, rollouts);
  std::vector<Charge> charges;
  for (const Suspect& suspect : suspects) add_to(charges, suspect, describer.outline(suspect));
  std::vector<FoundChange> changes;
  for (Charge& charge : charges) {
    describer.measure(charge);
    if (charge.change.delta() != 0 && !charge.change.function.empty()) changes.push_back(std::move(charge.change));
  }
  return changes;
}

}  // namespace ingle::changes
