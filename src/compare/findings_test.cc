#include "compare/findings.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compare/testing/sides.h"

namespace ingle {
namespace {

using testing::compared;
using testing::found_in;
using testing::Names;
using testing::runs_of;
using testing::Stacks;

TEST(Findings, NameTheOneResponsibleFrame) {
  const Stacks base = {{"m;a;work", 500}, {"m;b;work", 500}, {"m;c;x", 400}, {"m;c;y", 400}, {"m;d;fmt.Sprintf", 500}};
  const auto doubled = [&](const Names& stacks) {
    Stacks target = base;
    for (const std::string& stack : stacks) target[stack] *= 2;
    return found_in(compared(base, target));
  };
  EXPECT_EQ(doubled({"m;a;work", "m;b;work"}), Names{"+work"});
  EXPECT_EQ(doubled({"m;a;work"}), Names{"+a"});
  EXPECT_EQ(doubled({"m;c;x"}), Names{"+x"});
  EXPECT_EQ(doubled({"m;c;x", "m;c;y"}), Names{"+c"});
  EXPECT_EQ(doubled({"m;d;fmt.Sprintf"}), Names{"+d"});
}

TEST(Findings, DoNotChargeACallerWithAnotherFindingsChange) {
  const Stacks base = {{"m;a;parse", 4000}, {"m;b;parse", 4000}, {"m;a;print", 400}, {"m;c", 4000}};
  const Stacks target = {{"m;a;parse", 400}, {"m;b;parse", 400}, {"m;a;print", 40}, {"m;c", 4000}};
  EXPECT_EQ(found_in(compared(base, target)), (Names{"-parse", "-print"}));
}

TEST(Findings, LeaveOutAnOddRunAndSaySo) {
  const Stacks before = {{"m;parse", 2000}, {"m;tags", 500}};
  const Stacks after = {{"m;parse", 1000}, {"m;tags", 500}};
  const Stacks odd = {{"m;parse", 9000}, {"m;tags", 9000}};
  const Comparison result = *compare(runs_of({before, odd, before}), runs_of({after, after, after}), {Scale::kRaw});
  EXPECT_EQ(found_in(result), Names{"-parse"});
  EXPECT_EQ(result.sides[kBase].odd_runs, std::vector<std::string>{"1"});
  EXPECT_DOUBLE_EQ(result.findings[0].change.delta(), -3 * 1000);
  EXPECT_DOUBLE_EQ(result.total.base, 23'000);
  EXPECT_DOUBLE_EQ(result.usual_total->base, 3 * 2500);
}

TEST(Findings, TellMoreCallsFromDearerOnes) {
  const Runs base = runs_of({{{"m;same", 1000}, {"m;dearer", 1000}}}, 10);
  const Comparison result = *compare(base, runs_of({{{"m;same", 2000}, {"m;dearer", 6000}}}, 20), {Scale::kRaw});
  ASSERT_EQ(result.findings.size(), 2U);
  EXPECT_EQ(result.findings[0].function, "dearer");
  EXPECT_DOUBLE_EQ(result.findings[0].change.split->calls, 2000);
  EXPECT_DOUBLE_EQ(result.findings[0].change.split->per_call, 3000);
  EXPECT_DOUBLE_EQ(result.findings[1].change.split->calls, 1000);
  EXPECT_DOUBLE_EQ(result.findings[1].change.split->per_call, 0);
}

TEST(Findings, DoNotTakeDilutionForAChange) {
  const Stacks base = {{"m;a", 2000}, {"m;b", 2000}, {"m;c", 2000}, {"m;d", 2000}};
  Stacks target = base;
  target["m;c"] *= 3;
  EXPECT_EQ(found_in(*compare(runs_of({base}), runs_of({target}), {})), Names{"+c"});
}

TEST(Findings, OfSharesDoNotHoldOneThatHasKeptItsShare) {
  const Stacks base = {{"m;a", 20'000}, {"m;b", 20'000}, {"m;c", 20'000}, {"m;kept", 20'000}};
  const Stacks target = {{"m;a", 20'000}, {"m;b", 20'000}, {"m;c", 50'000}, {"m;kept", 30'000}};
  EXPECT_EQ(found_in(*compare(runs_of({base}), runs_of({target}), {})), Names{"+c"});
}

// Each function's cost varies from run to run by three times what sampling alone would give.
std::vector<Stacks> noisy_runs(std::mt19937& random, double first_function) {
  std::vector<Stacks> runs(8);
  for (Stacks& run : runs) {
    for (int function = 0; function < 12; ++function) {
      std::poisson_distribution<int64_t> bursts(40 * (function == 0 ? first_function : 1));
      run[fmt::format("m;f{}", function)] = 9 * bursts(random);
    }
  }
  return runs;
}

TEST(Findings, AllowForRunsThatDifferByMoreThanChance) {
  int alarms = 0;
  int detected = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Runs base = runs_of(noisy_runs(random, 1));
    alarms += found_in(*compare(base, runs_of(noisy_runs(random, 1)), {})).empty() ? 0 : 1;
    detected += found_in(*compare(base, runs_of(noisy_runs(random, 1.5)), {})).contains("+f0") ? 1 : 0;
  }
  EXPECT_LE(alarms, 10);
  EXPECT_GE(detected, 85);
}

TEST(Findings, PointIntoAPackageThatHasChangedOrIsOnlyDriven) {
  const auto side = [](const std::string& callers, int line, int64_t cost) {
    return Stacks{{fmt::format("{};run (site-packages/p/x.py:{});scan (site-packages/p/y.py:3)", callers, line), cost},
                  {fmt::format("{};run (site-packages/p/x.py:{});emit (site-packages/p/y.py:9)", callers, line), 500}};
  };
  const std::string driver = "a (m.py:1)";
  const std::string program = "a (m.py:1);b (m.py:2);c (m.py:3);d (m.py:4)";
  const Names inside = {"+scan (site-packages/p/y.py:3)"};
  EXPECT_EQ(found_in(compared(side(program, 7, 500), side(program, 7, 1500))), Names{"+d (m.py:4)"});
  EXPECT_EQ(found_in(compared(side(program, 7, 500), side(program, 8, 1500))), inside);
  EXPECT_EQ(found_in(compared(side(driver, 7, 500), side(driver, 7, 1500))), inside);
}

TEST(Findings, DoNotChargeACallerThatWorkHasOnlyMovedTo) {
  const Stacks base = {{"m;a;work", 5000}, {"m;b;work", 1000}, {"m;c", 5000}};
  EXPECT_EQ(found_in(compared(base, {{"m;a;work", 1000}, {"m;b;work", 6000}, {"m;c", 5000}})), Names{"+work"});
}

}  // namespace
}  // namespace ingle
