#include "compare/testing/fleet_heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ingle::testing {
namespace {

constexpr double kSample = 512 * 1024;
constexpr double kUsualGoroutines = 300;

double hours_in(Nanos time) { return to_seconds(time) / 3600; }

double draw_scale(std::mt19937_64& random, double low, double high) {
  return std::exp(draw_between(random, std::log(low), std::log(high)));
}

}  // namespace

FleetHeap::FleetHeap(const FleetSchedule& schedule, std::optional<PlantedLeak> leak, Nanos restart_every)
    : schedule_(schedule),
      leak_(leak),
      restart_every_(restart_every),
      random_(schedule.plan().seed ^ 0x68656170),
      size_(draw_scale(random_, 100 << 20, 2000 << 20)) {
  const double collection = draw_scale(random_, 10.0 / 3600, 3);
  add_holders(kTable, 15, 0.15, 1, 1);
  add_holders(kTraffic, 1 + static_cast<int>(random_() % 12), 0.2, 1, 1);
  add_holders(kDrift, 6, 0.1, 2, 48);
  add_holders(kTurnover, 30, 0.1, 0.05, 1);
  add_holders(kGarbage, 1 + static_cast<int>(random_() % 20), 0.2, collection, collection);
  add_holders(kLinearCache, 1, 0.05, 0.01, 0.05);
  add_holders(kLinearCache, 1, 0.1, 0.2, 4);
  add_holders(kExponentialCache, 1, 0.1, 0.1, 2);
}

void FleetHeap::add_holders(Nature nature, int count, double share, double shortest, double longest) {
  constexpr std::array kNames = {"table", "session", "index", "entry", "buffer", "cache", "cache"};
  std::vector<double> weights(count);
  double sum = 0;
  for (double& weight : weights) sum += weight = draw_scale(random_, 1, 30);
  for (const double weight : weights) {
    const size_t id = holders_.size();
    // Every fourth shares its function with others.
    const std::string leaf = id % 4 == 3 ? ";main.allocate:7" : id % 4 == 2 ? ";bytes.growSlice:249" : "";
    holders_.push_back({fmt::format("main.serve:10;main.handle{}:20;main.{}{}:30{}", id % 7, kNames[nature], id, leaf),
                        nature, size_ * share * weight / sum, draw_scale(random_, shortest, longest)});
  }
}

double FleetHeap::growth_per_hour() const {
  return leak_->share_per_hour * (leak_->form == PlantedLeak::kGoroutines ? kUsualGoroutines : size_);
}

// Poisson's.
double FleetHeap::draw_count(double mean) {
  if (mean > 30) return std::max(std::round(mean + std::sqrt(mean) * draw_normal(random_)), 0.0);
  int count = -1;
  for (double left = mean; left >= 0; left += std::log(1 - draw_between(random_, 0, 1))) ++count;
  return mean > 0 ? count : 0;
}

// Those that were there before the data began have any age up to two days.
FleetHeap::Run& FleetHeap::run_of(const FleetTurn& turn) {
  const auto [entry, is_new] = runs_.try_emplace(turn.process);
  Run& run = entry->second;
  if (!is_new && turn.time < run.dies) return run;
  const auto draw_length = [&](Nanos length, double low, double high) {
    return static_cast<Nanos>(static_cast<double>(length) * draw_between(random_, low, high));
  };
  Nanos born = is_new ? schedule_.processes()[turn.process].life.from : run.dies;
  if (born == schedule_.plan().start) born -= draw_length(restart_every_ > 0 ? restart_every_ / 2 : 2 * kDay, 0, 1);
  run = {born, restart_every_ > 0 ? born + draw_length(restart_every_, 0.5, 1.5) : kMaxTime, born,
         draw_between(random_, 0, 1)};
  for (const Holder& holder : holders_)
    run.states.push_back(holder.nature == kTable ? draw_count(holder.size / kSample) : 0);
  return run;
}

double FleetHeap::held_by(size_t index, Run& run, const FleetTurn& turn) {
  const Holder& holder = holders_[index];
  const double samples = holder.size / kSample * schedule_.processes()[turn.process].weight;
  const double age = hours_in(turn.time - run.born) / holder.hours;
  const double earlier_age = hours_in(run.last - run.born) / holder.hours;
  const double memory = std::exp(earlier_age - age);
  double& state = run.states[index];
  switch (holder.nature) {
    case kTable:
      return state;
    case kTraffic:
      return draw_count(holder.size / kSample * turn.load);
    case kDrift:
      state = memory * state + 0.1 * std::sqrt(1 - memory * memory) * draw_normal(random_);
      return std::round(samples * std::exp(state));
    case kGarbage:
      return draw_count(2 * samples * std::fmod(age + run.phase, 1));
    case kLinearCache:
      return state += draw_count(samples * (std::min(age, 1.0) - std::min(earlier_age, 1.0)));
    case kExponentialCache:
      return state += draw_count(samples * (std::exp(-earlier_age) - std::exp(-age)));
    case kTurnover:
      break;
  }
  double survivors = 0;
  for (int i = 0; i < state; ++i) survivors += draw_between(random_, 0, 1) < memory ? 1 : 0;
  return state = survivors + draw_count(samples * (1 - memory));
}

void FleetHeap::add_leak(Run& run, const FleetTurn& turn, Snapshot& snapshot) {
  const int version = schedule_.processes()[turn.process].version;
  if (version < leak_->from_version || version >= leak_->until_version || turn.time < leak_->from) return;
  const bool follows_traffic = leak_->form == PlantedLeak::kPerRequest;
  const double more =
      growth_per_hour() * hours_in(turn.time - std::max(run.last, leak_->from)) * (follows_traffic ? turn.load : 1);
  run.leaked += more;
  const auto stack = [](int caller) {
    return fmt::format("main.serve:10;main.route{}:20;{}:42", caller, kLeakingFunction);
  };
  if (leak_->form == PlantedLeak::kGoroutines) {
    snapshot.goroutines[fmt::format("{}:42;runtime.chanrecv1:442;runtime.gopark:363", kLeakingFunction)] =
        std::llround(run.leaked_samples[0] += draw_count(more));
  } else if (leak_->form == PlantedLeak::kDoubling) {
    if (run.leaked > kSample / 2) snapshot.heap[stack(0)] = std::llround(std::exp2(std::ceil(std::log2(run.leaked))));
  } else {
    const int callers = leak_->form == PlantedLeak::kSpread ? 20 : 1;
    for (int caller = 0; caller < callers; ++caller) {
      const double samples = run.leaked_samples[caller] += draw_count(more / kSample / callers);
      snapshot.heap[stack(caller) + ";bytes.Clone:1383"] = std::llround(samples * kSample);
    }
  }
}

FleetHeap::Snapshot FleetHeap::take(const FleetTurn& turn) {
  Run& run = run_of(turn);
  Snapshot snapshot;
  for (size_t i = 0; i < holders_.size(); ++i)
    snapshot.heap[holders_[i].stack] =
        std::llround(held_by(i, run, turn) * kSample * (turn.is_odd && i % 5 == 0 ? 3 : 1));
  const double age = hours_in(turn.time - run.born);
  snapshot.goroutines = {
      {"main.work:12;runtime.chanrecv2:447;runtime.gopark:363", 64},
      {"main.keepConnection:18;runtime.selectgo:328;runtime.gopark:363", std::llround(36 * std::min(age * 2, 1.0))},
      {"net/http.(*conn).serve:2009;runtime.gopark:363", std::llround(draw_count(150 * turn.load))},
      {"net/http.(*conn).serve:1991;main.serve:10;runtime.gopark:363", std::llround(draw_count(50 * turn.load))}};
  if (leak_) add_leak(run, turn, snapshot);
  run.last = turn.time;
  for (Stacks* stacks : {&snapshot.heap, &snapshot.goroutines})
    std::erase_if(*stacks, [](const auto& entry) { return entry.second == 0; });
  return snapshot;
}

}  // namespace ingle::testing
