#include "compare/testing/leak_trials.h"

#include <array>

namespace ingle::testing {
namespace {

template <size_t kCount>
int64_t one_of(std::mt19937_64& random, const std::array<int64_t, kCount>& choices) {
  return choices[random() % kCount];
}

}  // namespace

LeakTrial healthy_fleet(uint64_t seed, Nanos length) {
  std::mt19937_64 random(~seed);
  LeakTrial trial{{.seed = seed, .length = length}};
  FleetPlan& plan = trial.plan;
  plan.start += static_cast<Nanos>(random() % 168) * kHour;
  plan.nodes = static_cast<int>(one_of<5>(random, {1, 2, 4, 6, 12}));
  plan.every = one_of<5>(random, {5, 10, 15, 30, 60}) * kMinute;
  plan.deploys = static_cast<int>(random() % (length / kDay + 1));
  plan.version_label = random() % 3 != 0;
  plan.new_pods = random() % 2 == 0;
  trial.restart_every = one_of<6>(random, {0, 0, 0, 0, 8, 24}) * kHour;
  return trial;
}

LeakTrial leaking_fleet(uint64_t seed, PlantedLeak::Form form) {
  constexpr Nanos kLeaking = 6 * kHour;
  std::mt19937_64 random(seed * 31);
  LeakTrial trial = healthy_fleet(seed, kLeaking + one_of<2>(random, {0, kDay}));
  trial.plan.every = one_of<4>(random, {2, 5, 10, 20}) * kMinute;
  trial.leak = {.form = form, .from = trial.plan.start + trial.plan.length - kLeaking};
  return trial;
}

bool is_planted(const Leak& leak) { return leak.place.function == kLeakingFunction; }

}  // namespace ingle::testing
