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

class Describer {
 public:
  Describer(const StackSeries& series, const std::vector<Function>& functions, const ServiceFacts& facts,
            const std::vector<Rollout>& rollouts)
      : series_(series), functions_(functions), facts_(facts), rollouts_(rollouts) {
    for (const Nanos hour : series.hours()) levels_.push_back(facts.levels.contains(hour) ? facts.levels.at(hour) : 0);
  }

  FoundChange describe(const Suspect& suspect) const {
    FoundChange change;
    name(suspect.account, change);
    const Hourly recorded = series_.recorded(suspect.account.nodes);
    size(suspect, recorded, change);
    date(suspect, change);
    const size_t count = std::min(kMostPoints, recorded.size());
    const size_t first =
        std::min(suspect.shift.first - std::min(suspect.shift.first, count / 2), recorded.size() - count);
    for (size_t hour = first; hour < first + count; ++hour) {
      const double share = recorded[hour] / series_.whole()[hour];
      change.chart.push_back({series_.hours()[hour], share * levels_[hour], share});
    }
    return change;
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
  void size(const Suspect& suspect, const Hourly& recorded, FoundChange& change) const {
    const bool rose = suspect.shift.jump.value > 0;
    const size_t from = rose ? suspect.shift.last : suspect.extent.from;
    const size_t to = rose ? suspect.extent.to : suspect.shift.first;
    double high = 0;
    double whole = 0;
    for (size_t hour = from; hour < to; ++hour) {
      high += recorded[hour] / series_.whole()[hour] * levels_[hour] / static_cast<double>(to - from);
      whole += levels_[hour] / static_cast<double>(to - from);
    }
    const double low = high * suspect.extent.low_part;
    change.before = rose ? low : high;
    change.after = rose ? high : low;
    if (whole > 0) change.share = change.delta() / whole;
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

void add_to(FoundChange& sum, const FoundChange& more) {
  sum.before += more.before;
  sum.after += more.after;
  sum.share += more.share;
  for (const std::string& name : more.through) {
    if (std::find(sum.through.begin(), sum.through.end(), name) == sum.through.end()) sum.through.push_back(name);
  }
  for (FoundChange::Point& point : sum.chart) {
    const auto other =
        std::find_if(more.chart.begin(), more.chart.end(), [&](auto& p) { return p.time == point.time; });
    if (other != more.chart.end()) point = {point.time, point.level + other->level, point.share + other->share};
  }
}

}  // namespace

std::vector<FoundChange> describe_changes(const std::vector<Suspect>& suspects, const StackSeries& series,
                                          const std::vector<Function>& functions, const ServiceFacts& facts,
                                          const std::vector<Rollout>& rollouts) {
  const Describer describer(series, functions, facts, rollouts);
  std::vector<FoundChange> changes;
  for (const Suspect& suspect : suspects) {
    FoundChange change = describer.describe(suspect);
    const auto same = std::find_if(changes.begin(), changes.end(), [&](const FoundChange& known) {
      return known.function == change.function && std::abs(known.time - change.time) <= 2 * kHour &&
             known.delta() * change.delta() > 0;
    });
    if (same != changes.end()) {
      add_to(*same, change);
    } else if (change.delta() != 0 && !change.function.empty()) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

}  // namespace ingle::changes
