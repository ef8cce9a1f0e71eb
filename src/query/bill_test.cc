// Bills of fleets whose true parts are known, by the whole path from uploads on.
#include "compare/bill.h"

#include <cmath>
#include <numeric>

#include "analysis/time_ranges.h"
#include "base/testing/results.h"
#include "compare/comparison.h"
#include "query/replicates.h"
#include "query/testing/stored_fleet.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::kEpoch;
using testing::must;

constexpr double kCore = 1e9;
const SampleType kCpu{"cpu", "nanoseconds"};
const SampleType kAllocated{"alloc_space", "bytes"};
const SampleType kInUse{"inuse_space", "bytes", Kind::kGauge};

using Costs = std::map<std::string, double>;  // By stack, in cores or gigabytes.

// One side. As it stands, it uses 10 cores.
struct Scene {
  int replicas = 4;
  double traffic = 1;  // Of the whole fleet.
  Costs by_traffic = {{"main;serve;parse", 2},
                      {"main;serve;find;read", 1.5},
                      {"main;serve;write", 1.5},
                      {"main;serve;auth", 1},
                      {"main;serve;log", 1},
                      {"main;serve;render", 1},
                      {"main;serve;route", 1},
                      {"runtime.gcBgMarkWorker;runtime.gcDrain", 0.75},
                      {"main;serve;parse;runtime.mallocgc;runtime.gcAssistAlloc", 0.25}};
  Costs by_replica;
  Costs after_deploy;  // If it has any, they take the place of `by_traffic` after a third of the time.
  bool counts = false;
  bool noisy = false;
  double unevenness = 0.2;
  int hours = 6;
  Nanos every = 30 * kMinute;
  std::function<bool(int node, Nanos since_start)> is_lost;
  std::function<std::string(int node, Nanos since_start)> pod;

  void multiply(std::string_view part_of_stack, double factor) {
    for (auto& [stack, cost] : by_traffic) cost *= stack.find(part_of_stack) != std::string::npos ? factor : 1;
  }
};

double sum_of_parts(const Bill& bill) {
  double sum = bill.unexplained + bill.collector + bill.other_functions;
  for (const Bill::Function& function : bill.functions) sum += function.delta;
  return sum + bill.traffic + bill.replicas;
}

struct Parts {
  double replicas = 0;
  double traffic = 0;
  Costs functions;
  double collector = 0;
  double unexplained = 0;
};

void expect_parts(const Bill& bill, const Parts& truth, double within = 1e-4) {
  EXPECT_EQ(sum_of_parts(bill), bill.delta());
  EXPECT_NEAR(bill.replicas / kCore, truth.replicas, within);
  EXPECT_NEAR(bill.traffic / kCore, truth.traffic, within);
  EXPECT_NEAR(bill.collector / kCore, truth.collector, within);
  EXPECT_NEAR(bill.unexplained / kCore, truth.unexplained, within);
  EXPECT_EQ(bill.functions.size(), truth.functions.size());
  for (const Bill::Function& function : bill.functions) {
    ASSERT_TRUE(truth.functions.contains(function.name)) << function.name << ' ' << function.delta / kCore;
    EXPECT_NEAR(function.delta / kCore, truth.functions.at(function.name), within) << function.name;
  }
}

class BillTest : public ::testing::Test {
 protected:
  BillTest() { store().clock.set(kEpoch + 8 * kDay); }

  testing::TestStore& store() { return store_; }

  Runs runs_of(const std::string& service, TimeRange range, const SampleType& type) {
    Selection selection{.from = range.from, .to = range.to, .type = type.name};
    must(selection.set_source("{service_name=\"" + service + "\"}"));
    Query query = must(Query::begin(*store_, selection));
    Merged merged = must(merge_as_runs(query, Detail::kFunctions, {}));
    return labelled_runs(std::move(merged.profile), merged.column_index);
  }

  Result<Comparison> compared(const Scene& base, const Scene& target, const SampleType& type = kCpu,
                              const CompareOptions& options = {}) {
    const std::string service = "s" + std::to_string(++services_);
    const Runs before = runs_of(service, play(base, service, kEpoch, type), type);
    return compare(before, runs_of(service, play(target, service, kEpoch + 4 * kDay, type), type), options);
  }

  Bill billed(const Scene& base, const Scene& target, const SampleType& type = kCpu,
              const CompareOptions& options = {}) {
    return must(compared(base, target, type, options)).bill.value();
  }

 private:
  // Each replica is profiled for ten seconds in its turn.
  TimeRange play(const Scene& scene, const std::string& service, Nanos start, const SampleType& type) {
    std::vector<Upload> uploads;
    const double seconds = type.kind == Kind::kGauge ? 1 : 10;
    for (int node = 0; node < scene.replicas; ++node) {
      const double slant = scene.replicas > 1 ? 2.0 * node / (scene.replicas - 1) - 1 : 0;
      const double load = scene.traffic / scene.replicas * (1 + scene.unevenness * slant);
      for (Nanos time = scene.every * node / scene.replicas; time < scene.hours * kHour; time += scene.every) {
        if (scene.is_lost && scene.is_lost(node, time)) continue;
        testing::Stacks stacks;
        const auto add = [&](const std::string& stack, double level) {
          constexpr double kSample = 1e7;
          const double amount = level * kCore * seconds;
          stacks[stack] +=
              std::llround(scene.noisy ? kSample * std::poisson_distribution(amount / kSample)(random_) : amount);
        };
        const bool is_deployed = !scene.after_deploy.empty() && 3 * time >= scene.hours * kHour;
        for (const auto& [stack, cost] : is_deployed ? scene.after_deploy : scene.by_traffic) add(stack, cost * load);
        for (const auto& [stack, cost] : scene.by_replica) add(stack, cost);
        Upload upload{.series = {.labels = {{"service_name", service}, {"node", std::to_string(node)}}, .name = "p"},
                      .timing = {start + time, 10 * kSecond, 10 * kSecond},
                      .profile = testing::profile_of(stacks, type)};
        if (type.unit == kCpu.unit) upload.profile.metadata.period = {"cpu", "nanoseconds", 10'000'000};
        if (scene.pod) upload.series.labels["pod"] = scene.pod(node, time);
        if (scene.counts) upload.requests = std::llround(load * 1e7);
        uploads.push_back(std::move(upload));
      }
    }
    for (const Result<Receipt>& receipt : store_->add_all(uploads)) EXPECT_TRUE(receipt);
    return {start, start + scene.hours * kHour};
  }

  testing::TestStore store_;
  std::mt19937 random_{3};
  int services_ = 0;
};

TEST_F(BillTest, EachPartIsWhatWasPlanted) {
  for (const bool counts : {false, true}) {
    for (const bool noisy : {false, true}) {
      const Scene base{.counts = counts, .noisy = noisy};
      Scene target{.replicas = 5, .traffic = 1.25 * 1.2, .counts = counts, .noisy = noisy};
      target.by_traffic["main;serve;parse"] *= 1.5;
      target.by_traffic["main;serve;log"] *= 0.5;
      target.by_traffic["main;serve;audit"] = 0.4;
      target.multiply("runtime.gc", 2);
      const Bill bill = billed(base, target);
      expect_parts(bill, {2.5, 2.5, {{"parse", 1.5}, {"log", -0.75}, {"audit", 0.6}}, 1.5}, noisy ? 0.2 : 1e-4);
      EXPECT_EQ(bill.traffic_source, counts ? Bill::Traffic::kCounted : Bill::Traffic::kEstimated);
      EXPECT_NEAR(bill.sides[kBase].level / kCore, 10, noisy ? 0.1 : 1e-4);
    }
  }
}

TEST_F(BillTest, ReplicasThatShareTheTrafficCostOnlyTheirOwnUpkeep) {
  for (const bool counts : {false, true}) {
    expect_parts(billed({.counts = counts}, {.replicas = 8, .counts = counts}), {});
    expect_parts(billed({.counts = counts}, {.replicas = 8, .traffic = 2, .counts = counts}), {.replicas = 10});
    const Costs upkeep = {{"main;tick", 0.1}};
    const Bill bill = billed({.by_replica = upkeep, .counts = counts},
                             {.replicas = 8, .traffic = 1.1, .by_replica = upkeep, .counts = counts});
    expect_parts(bill, {.replicas = 0.4, .traffic = 1});
    EXPECT_TRUE(bill.is_shared);
  }
}

TEST_F(BillTest, AHandlerThatDoublesWithTheReplicasIsNoUpkeep) {
  for (const double unevenness : {0.0, 0.2}) {
    const Scene base{.by_replica = {{"main;tick", 0.1}}, .unevenness = unevenness};
    Scene target = base;
    target.replicas = 8;
    target.multiply("auth", 2);
    expect_parts(billed(base, target), {.replicas = 0.4, .functions = {{"auth", 1}}});
  }
}

TEST_F(BillTest, FallsAreItemisedAndSteadyWorkIsNoSaving) {
  const Scene base{.by_replica = {{"main;tick", 0.1}}, .counts = true};
  Scene target{.replicas = 2, .traffic = 0.4, .by_replica = base.by_replica, .counts = true};
  target.by_traffic.erase("main;serve;log");
  expect_parts(billed(base, target), {-5.2, -1, {{"log", -0.4}}});
}

TEST_F(BillTest, OneFunctionThatIsMostOfTheCostIsNotTheTraffic) {
  const Scene base{.by_traffic = {{"main;serve;hash", 8}, {"main;serve;write", 1}, {"main;serve;read", 1}}};
  Scene target = base;
  target.multiply("hash", 1.5);
  expect_parts(billed(base, target), {.functions = {{"hash", 4}}});
  const Bill alone = billed({.by_traffic = {{"main;hash", 8}}}, {.by_traffic = {{"main;hash", 12}}});
  expect_parts(alone, {.functions = {{"hash", 4}}});
  EXPECT_EQ(alone.traffic_source, Bill::Traffic::kUnknown);
}

TEST_F(BillTest, ASlowerMachineIsUnexplainedWhereRequestsAreCounted) {
  Scene target{.counts = true};
  target.multiply("", 1.1);
  const Bill bill = billed({.counts = true}, target);
  expect_parts(bill, {.unexplained = 1});
  EXPECT_NEAR(bill.drift, 1.1, 1e-6);
}

TEST_F(BillTest, SmallFunctionsThatMoveAlikeTakeNothingFromALargeSaving) {
  const Scene base{.by_traffic = {{"main;hash", 9}, {"main;a", 0.25}, {"main;b", 0.25}, {"main;c", 0.25}},
                   .counts = true};
  Scene target = base;
  target.multiply("", 0.8);
  target.by_traffic.erase("main;hash");
  expect_parts(billed(base, target), {.functions = {{"hash", -9}, {"a", -0.05}, {"b", -0.05}, {"c", -0.05}}});
}

TEST_F(BillTest, ARenameAndAWrapperCostNothing) {
  Scene target{.traffic = 1.5};
  Costs respelt;
  for (const auto& [stack, cost] : target.by_traffic) {
    const std::string renamed = stack == "main;serve;find;read" ? "main;serve;locate;read" : stack;
    const std::string leaf = renamed == "main;serve;write" ? "main;serve;writeAll" : renamed;
    respelt[leaf.starts_with("main;") ? "main;trace" + leaf.substr(4) : leaf] = cost;
  }
  target.by_traffic = respelt;
  expect_parts(billed({}, target), {.traffic = 5});
}

TEST_F(BillTest, ARenameInsideEitherRangeCostsNothing) {
  Scene old;
  old.by_traffic.insert({{"main;serve;main.list.func1", 0.25}, {"main;serve;main.list.func2", 0.75}});
  Scene renamed;
  renamed.by_traffic.insert({{"main;serve;main.list.func2", 0.25}, {"main;serve;main.list.func3", 0.75}});
  renamed.by_traffic.erase("main;serve;write");
  renamed.by_traffic["main;serve;emit"] = 1.5;
  Scene deploying = old;
  deploying.after_deploy = renamed.by_traffic;
  expect_parts(billed(old, deploying), {});
  expect_parts(billed(deploying, renamed), {});

  deploying.after_deploy = old.by_traffic;
  deploying.after_deploy.erase("main;serve;render");
  deploying.after_deploy["main;serve;renderV2"] = 2.5;
  expect_parts(billed(old, deploying), {.functions = {{"renderV2", 1}}});
}

TEST_F(BillTest, GapsRestartsAndLengthsAreNoChange) {
  const auto during = [](Nanos time, int from, int to) { return time >= from * kHour && time < to * kHour; };
  const std::vector<Scene> targets = {
      {.hours = 1, .every = 5 * kMinute},
      {.hours = 1, .every = kHour},
      {.hours = 12, .is_lost = [&](int node, Nanos time) { return node == 3 && during(time, 2, 7); }},
      {.hours = 12, .is_lost = [&](int, Nanos time) { return during(time, 2, 9); }},
      {.hours = 12, .is_lost = [&](int, Nanos time) { return !during(time, 4, 6); }},
      {.every = kHour, .pod = [](int node, Nanos time) { return time < (node + 1) * kHour ? "old" : "new"; }},
      {.hours = 12,
       .is_lost = [&](int, Nanos time) { return during(time, 3, 6); },
       .pod = [](int, Nanos time) { return time < 4 * kHour ? "old" : "new"; }}};
  for (const Scene& target : targets) {
    SCOPED_TRACE(&target - targets.data());
    const Bill bill = billed({}, target);
    expect_parts(bill, {});
    EXPECT_NEAR(bill.sides[kTarget].replicas, 4, 1e-9);
  }
}

TEST_F(BillTest, ReplicasThatAreScaledAwayEveryNightAreNotThere) {
  const auto is_away = [](int node, Nanos time) { return node == 3 && (time / kHour + 18) % 24 < 6; };
  const Scene target{.unevenness = 0, .hours = 48, .every = kHour, .is_lost = is_away};
  expect_parts(billed({.unevenness = 0}, target), {.replicas = -2.5 / 4}, 0.02);
}

TEST_F(BillTest, AllocationsAreBilledInBytes) {
  const Scene base{.by_traffic = {{"main;serve;parse", 3}, {"main;serve;write", 2}, {"main;serve;read", 1}}};
  Scene target{.traffic = 2, .by_traffic = base.by_traffic};
  target.multiply("parse", 0.1);
  expect_parts(billed(base, target, kAllocated), {.traffic = 6, .functions = {{"parse", -5.4}}});
}

TEST_F(BillTest, AHeapGoesWithTheReplicasAndItsBuffersWithTheTraffic) {
  for (const bool counts : {false, true}) {
    const Scene base{.by_traffic = {{"main;serve;buffer", 1}},
                     .by_replica = {{"main;index", 1}, {"main;config", 0.5}, {"main;pool", 0.5}, {"main;cache", 0.5}},
                     .counts = counts};
    Scene target = base;
    target.replicas = 8;
    target.by_replica["main;cache"] = 0.75;
    const Bill bill = billed(base, target, kInUse);
    expect_parts(bill, {.replicas = 10, .functions = {{"cache", 2}}});
    EXPECT_NEAR(bill.sides[kBase].level / kCore, 11, 1e-4);
  }
  Scene busy{
      .by_traffic = {{"main;serve;buffer", 1}}, .by_replica = {{"main;index", 1}, {"main;pool", 1}}, .counts = true};
  const Scene quiet = busy;
  busy.traffic = 3;
  expect_parts(billed(quiet, busy, kInUse), {.traffic = 2});
}

TEST_F(BillTest, TrafficIsEstimatedFromAllFunctionsWhateverTheFocus) {
  Scene target{.traffic = 2};
  target.multiply("write", 1.5);
  const CompareOptions options{.filter = {.focus = must(Pattern::compile("write"))}};
  expect_parts(billed({}, target, kCpu, options), {.traffic = 1.5, .functions = {{"write", 1.5}}});
}

TEST_F(BillTest, AnEmptySideHasOnlyABill) {
  const CompareOptions options{.takes_empty_side = true};
  const Bill started = billed({.replicas = 0}, {}, kCpu, options);
  expect_parts(started, {.replicas = 10});
  EXPECT_EQ(started.empty_side, kBase);
  expect_parts(billed({}, {.replicas = 0}, kInUse, options), {.replicas = -10});
  EXPECT_TRUE(testing::fails_with(compared({.replicas = 0}, {}), "the base has no samples"));
  EXPECT_TRUE(testing::fails_with(compared({.replicas = 0}, {.replicas = 0}, kCpu, options), "has no samples"));
}

TEST_F(BillTest, ThePartsOfAnyBillAddUp) {
  std::mt19937 random(11);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto any_scene = [&] {
    Scene scene{.replicas = static_cast<int>(1 + random() % 5),
                .traffic = between(0.2, 4),
                .by_replica = {{"main;tick", between(0.01, 1)}},
                .counts = random() % 4 != 0,
                .noisy = true,
                .hours = static_cast<int>(1 + random() % 3),
                .every = kHour};
    for (auto& [stack, cost] : scene.by_traffic) cost *= random() % 3 == 0 ? between(0.01, 5) : 1;
    return scene;
  };
  for (size_t round = 0; round < 30; ++round) {
    const Scene base = any_scene();
    const Bill bill = billed(base, any_scene(), std::array{kCpu, kAllocated, kInUse}[round % 3], {.limit = round % 4});
    EXPECT_EQ(sum_of_parts(bill), bill.delta()) << round;
  }
}

// The mix of endpoints moves, pods come and go, and deploys rename functions. Both sides are weekdays: the weekend's
// requests are other requests, and their number cannot be told from what they cost.
TEST_F(BillTest, TwoGeneratedDaysHaveTheirReplicasTheirTrafficAndTheirStep) {
  for (uint64_t seed = 1; seed <= 2; ++seed) {
    SCOPED_TRACE(seed);
    const Nanos start = kEpoch + static_cast<Nanos>(seed - 1) * 6 * kDay;
    const testing::FleetSchedule schedule({.seed = seed,
                                           .start = start,
                                           .length = 2 * kDay,
                                           .nodes = 8,
                                           .every = kHour,
                                           .deploys = 1,
                                           .odd_node = false});
    testing::FleetService service(schedule, 3000);
    service.plant({.function = std::string(testing::FleetService::kLeaf), .factor = 2, .time = start + kDay});
    must(testing::upload_fleet(*store(), schedule, service));
    const Both<TimeRange> days = {TimeRange{start, start + kDay}, TimeRange{start + kDay, start + 2 * kDay}};
    const Bill bill = must(compare(runs_of("shop", days[0], kCpu), runs_of("shop", days[1], kCpu), {})).bill.value();
    EXPECT_EQ(sum_of_parts(bill), bill.delta());

    // Of the time in which anything was profiled.
    Both<double> traffic = {};
    for (const size_t side : {kBase, kTarget}) {
      std::set<Nanos> hours;
      for (const testing::FleetTurn& turn : schedule.turns()) {
        if (days[side].holds(turn.time)) hours.insert(round_down(turn.time, kHour));
      }
      double replicas = 0;
      for (const Nanos hour : hours) {
        traffic[side] += schedule.traffic(hour + kHour / 2) / static_cast<double>(hours.size());
        for (const testing::FleetProcess& process : schedule.processes())
          replicas += to_seconds(overlap(process.life, {hour, hour + kHour})) / 3600;
      }
      EXPECT_NEAR(bill.sides[side].replicas / (replicas / static_cast<double>(hours.size())), 1, 0.06);
    }
    EXPECT_NEAR(bill.traffic_ratio / (traffic[kTarget] / traffic[kBase]), 1, 0.08);
    ASSERT_FALSE(bill.functions.empty());
    EXPECT_EQ(bill.functions[0].name, testing::FleetService::kLeaf);
    EXPECT_NEAR(bill.functions[0].delta / bill.functions[0].expected, 1, 0.25);
  }
}

}  // namespace
}  // namespace ingle
