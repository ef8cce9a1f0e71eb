#include "compare/testing/fleet_trial.h"

#include <algorithm>

#include "base/hash.h"

namespace ingle::testing {
namespace {

FleetPlan plan_of(uint64_t seed, int nodes, Nanos every) {
  std::mt19937_64 random(hash_words(seed, 3));
  FleetPlan plan{.seed = seed, .nodes = nodes, .every = every};
  plan.start += static_cast<Nanos>(random() % 168) * kHour;
  plan.version_label = random() % 4 != 0;
  plan.new_pods = random() % 2 == 0;
  return plan;
}

}  // namespace

FleetTrial::FleetTrial(uint64_t seed, int nodes, Nanos every, double samples)
    : schedule_(plan_of(seed, nodes, every)), service_(schedule_, samples) {
  std::mt19937_64 random(hash_words(seed, 4));
  const FleetPlan& plan = schedule_.plan();
  step_.function = random() % 3 == 0 ? FleetService::kCaller : FleetService::kLeaf;
  if (random() % 2 == 0) step_.deploy = static_cast<int>(random() % plan.deploys);
  step_.time = plan.start + 12 * kHour + static_cast<Nanos>(random() % ((plan.length - kDay) / kSecond)) * kSecond;
  service_.plant(step_);
}

TrialMarks FleetTrial::mark(const std::vector<FoundChange>& changes) const {
  TimeRange time = step_.deploy ? schedule_.rollouts()[*step_.deploy] : TimeRange{step_.time, step_.time};
  // One that came in a gap can be dated no earlier than the next profile.
  const std::vector<FleetTurn>& turns = schedule_.turns();
  time.to = std::find_if(turns.begin(), turns.end() - 1, [&](const FleetTurn& t) { return t.time >= time.to; })->time;
  const std::string version =
      step_.deploy && schedule_.plan().version_label ? "v" + std::to_string(*step_.deploy + 2) : "";
  TrialMarks marks;
  for (const FoundChange& change : changes) {
    const Nanos distance = std::max(time.from - change.time, change.time - time.to);
    if (marks.found || change.function != step_.function || change.delta() < 0 || distance > kDay) {
      marks.false_changes.push_back(change);
      continue;
    }
    marks.found = true;
    marks.dated = distance <= kHour;
    marks.tied = (change.deploy ? change.deploy->to : "") == version;
  }
  return marks;
}

}  // namespace ingle::testing
