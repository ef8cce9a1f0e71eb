#include "compare/comparison.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compare/difference_graph.h"
#include "compare/site_tree.h"
#include "compare/statistics.h"
#include "compare/testing/sides.h"

namespace ingle {
namespace {

using testing::compared;
using testing::found_in;
using testing::matches_in;
using testing::Names;
using testing::random_program;
using testing::runs_of;
using testing::source_is;
using testing::Stacks;

TEST(Comparison, OfAProfileWithItselfHasNoChange) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Stacks stacks = random_program(random);
    const Comparison result = compared(stacks, stacks);
    EXPECT_EQ(matches_in(result), Names{}) << seed;
    EXPECT_EQ(found_in(result), Names{}) << seed;
    for (const StackChange& stack : result.stacks) EXPECT_EQ(stack.base, stack.target) << seed;
  }
}

TEST(Comparison, IsMirroredBySwappingTheSidesAndLosesNothing) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Both<Stacks> sides = {random_program(random), random_program(random)};
    Both<std::multiset<std::pair<double, double>>> values;
    Both<std::multiset<double>> findings;
    Both<std::set<Both<std::string>>> pairs;
    for (const size_t first : {kBase, kTarget}) {
      const Comparison result = compared(sides[first], sides[1 - first]);
      double sum = 0;
      for (const StackChange& stack : result.stacks) {
        values[first].insert(first == kBase ? std::pair(stack.base, stack.target)
                                            : std::pair(stack.target, stack.base));
        sum += stack.base;
      }
      for (const Finding& finding : result.findings)
        findings[first].insert(finding.change.delta() * (first == kBase ? 1 : -1));
      for (const Match& match : result.matches) pairs[first].insert({match.names[first], match.names[1 - first]});
      EXPECT_EQ(sum, result.sides[kBase].total) << seed;
    }
    EXPECT_EQ(values[kBase], values[kTarget]) << seed;
    EXPECT_EQ(findings[kBase], findings[kTarget]) << seed;
    EXPECT_EQ(pairs[kBase], pairs[kTarget]) << seed;
  }
}

TEST(DifferenceGraph, KeepsWhatIsGoneInSight) {
  const Comparison result = compared({{"m;a", 500}, {"m;fmt.Old", 300}, {"m;b", 100}},
                                     {{"m;a", 505}, {"m;b", 400}, {"m;b;os.New", 50}}, {.wants_joint = true});
  for (const bool inverted : {false, true}) {
    const FlameGraph graph = difference_graph(result, {.shape = {.inverted = inverted}});
    std::map<std::string, std::tuple<double, double, int>> boxes;
    for (const FlameGraph::Box& box : graph.boxes)
      boxes[graph.names[box.name]] = {box.base_total, as_double(box.total), box.change};
    EXPECT_EQ(boxes["total"], std::tuple(900, 1855, 0));
    EXPECT_EQ(boxes["a"], std::tuple(500, 1005, 0));
    EXPECT_EQ(boxes["fmt.Old"], std::tuple(300, 300, -FlameGraph::kOneSided));
    EXPECT_EQ(boxes["os.New"], std::tuple(0, 50, FlameGraph::kOneSided));
  }
}

TEST(Listings, AreAlignedByTheSourceOrElseByMatching) {
  const Stacks base = {{"f (a.py:2);one", 100}, {"f (a.py:3);two", 200}};
  const Stacks target = {{"f (a.py:2);new", 50}, {"f (a.py:3);one", 100}, {"f (a.py:4);two", 300}};
  const Both<FindSource> sources = {source_is("def f():\n  one()\n  two()\n"),
                                    source_is("def f():\n  new()\n  one()\n  two()\n")};
  const auto rows_with = [&](const Both<FindSource>& found) {
    const Comparison result = compared(base, target, {.listed = {FunctionSearch("^f$")}, .listing_sources = found});
    std::string text;
    for (const auto& [lines, is_paired] : result.listings.at(0).rows)
      text += fmt::format("{}:{} {}:{}|", lines[0].number, lines[0].total, lines[1].number, lines[1].total);
    return text;
  };
  EXPECT_EQ(rows_with(sources), "1:0 1:0|0:0 2:50|2:100 3:100|3:200 4:300|");
  EXPECT_EQ(rows_with({nullptr, sources[kTarget]}), "0:0 1:0|0:0 2:50|2:100 3:100|3:200 4:300|");
  EXPECT_EQ(rows_with({sources[kTarget], sources[kTarget]}), rows_with({nullptr, sources[kTarget]}));
  EXPECT_EQ(rows_with({}), "0:0 2:50|2:100 3:100|3:200 4:300|");
}

TEST(Gate, GoesByWorkAndNeverPassesBlind) {
  const auto verdict = [](int64_t base, int64_t target, double target_work, const CompareOptions& options) {
    return judge_gate(*compare(runs_of({{{"m;f", base}, {"m;g", 100'000}}}, 1),
                               runs_of({{{"m;f", target}, {"m;g", 100'000}}}, target_work), options),
                      0.05);
  };
  const Pattern f = *Pattern::compile("^f$");
  EXPECT_EQ(verdict(100'000, 120'000, 1, {}), Verdict::kRegressed);
  EXPECT_EQ(verdict(100'000, 107'000, 1, {}), Verdict::kPassed);
  EXPECT_EQ(verdict(100'000, 107'000, 1, {.filter = {.focus = f}}), Verdict::kRegressed);
  EXPECT_EQ(verdict(100'000, 120'000, 1.1, {.scale = Scale::kWork}), Verdict::kPassed);
  EXPECT_EQ(verdict(100, 100, 1, {.filter = {.focus = f}}), Verdict::kBlind);
  EXPECT_EQ(verdict(100, 20, 1, {.filter = {.focus = f}}), Verdict::kPassed);
}

TEST(Comparison, SaysWhyTwoSidesCannotBeCompared) {
  const Stacks shop = {{"main;a;b;c", 50}, {"main;d;e", 50}};
  const auto refusal = [&](const Runs& target, Scale scale) {
    return compare(runs_of({shop}), target, {scale}).error().message;
  };
  EXPECT_TRUE(refusal(runs_of({{}}), Scale::kShare).starts_with("the target has no samples"));
  EXPECT_TRUE(refusal(runs_of({shop}, 0, "bytes"), Scale::kShare).starts_with("the base measures \"samples\""));
  EXPECT_TRUE(refusal(runs_of({shop}), Scale::kRate).starts_with("the scale rate needs"));
  EXPECT_NE(refusal(runs_of({{{"main;p;q;r", 50}, {"main;s;t", 50}}}), Scale::kShare).find("different programs"),
            std::string::npos);
}

TEST(Comparison, RefusesSmallProgramsThatShareNothing) {
  Stacks go = {{"main.main;main.fib", 500}};
  Stacks java = {{"J.main;J.fib", 500}};
  for (int i = 0; i < 10; ++i) {
    go["main.main;runtime.f" + std::to_string(i) + "x"] = 10;
    java["J.main;java.util.C" + std::to_string(i) + "x.sort"] = 10;
  }
  EXPECT_FALSE(compare(runs_of({go}), runs_of({java}), {}));
}

TEST(Comparison, AFewSamplesDoNotShowThatTwoProgramsDiffer) {
  const std::string start = "main;run;load;open;read;p;q;r;s;t";
  for (const bool shares_runtime : {false, true}) {
    const auto side = [&](const std::string& stack, int64_t samples) {
      Stacks stacks = {{stack, samples}};
      if (shares_runtime) stacks["runtime.gcBgMarkWorker"] = 500;
      return runs_of({stacks});
    };
    const Runs serving = side("serve;route;handle;parse;split;a;b;c;d;e", 500);
    EXPECT_TRUE(compare(serving, side(start, 3), {}));
    EXPECT_TRUE(compare(side(start, 3), serving, {}));
    EXPECT_FALSE(compare(serving, side(start, 100), {}));
  }
}

TEST(Comparison, LeavesOutWhatIsIgnoredOrWhollyHidden) {
  const Runs base = runs_of({{{"m;a", 3000}, {"m;b", 1000}, {"idle", 100}}});
  const Runs target = runs_of({{{"m;a", 3000}, {"m;b", 1000}, {"idle", 9000}}});
  const Pattern idle = *Pattern::compile("^idle$");
  for (const Filter& filter : {Filter{.ignore = idle}, Filter{.hide = idle}}) {
    const Comparison comparison = *compare(base, target, {.filter = filter});
    EXPECT_EQ(testing::found_in(comparison), testing::Names());
    EXPECT_NEAR(comparison.total.delta(), 0, 1e-9);
    EXPECT_NEAR(comparison.gated_total.delta(), 0, 1e-9);
  }
}

TEST(Comparison, TakesPerfsClocksForCpuTimeHoweverTheyAreSpelt) {
  const auto of_type = [](const std::string& type) { return runs_of({{{"m;a", 30}}}, 0, type); };
  EXPECT_TRUE(compare(of_type("cpu-clock:ppp"), of_type("cpu"), {}));
  EXPECT_TRUE(compare(of_type("cycles:u"), of_type("cycles"), {}));
  EXPECT_EQ(compare(of_type("cycles:u"), of_type("cpu_core/cycles/P"), {})->warnings.size(), 1U);
  EXPECT_FALSE(compare(of_type("cycles"), of_type("cpu"), {}));
  EXPECT_FALSE(compare(of_type("cycles:u"), of_type("cycles:k"), {}));
  EXPECT_FALSE(compare(of_type("sched:sched_switch"), of_type("sched:sched_wakeup"), {}));
}

TEST(Comparison, KnowsHowManySamplesLieBehindDelaysAndFoldedTimes) {
  Profile locks;
  locks.columns = {{{"contentions", "count"}, std::vector<int64_t>{50, 10}},
                   {{"delay", "nanoseconds"}, std::vector<int64_t>{11'998'000, 2000}}};
  locks.metadata.period = {"contentions", "count", 5};
  EXPECT_EQ(value_of_one_sample(locks, locks.columns[1]), 1'000'000);

  Profile folded;
  std::vector<int64_t> values;
  for (int64_t samples = 2; samples < 12; ++samples) values.push_back(samples * 10'000'000);
  folded.columns = {{{"samples", "count"}, values}};
  EXPECT_EQ(value_of_one_sample(folded, folded.columns[0]), 10'000'000);
  ++std::get<std::vector<int64_t>>(folded.columns[0].values)[0];
  EXPECT_EQ(value_of_one_sample(folded, folded.columns[0]), 1);
}

TEST(Comparison, FindsGrowthInAHeapOfFewStacksAndNoPeriod) {
  const auto heap = [](int64_t sessions) {
    constexpr int64_t kMegabyte = 1'000'000;
    Profile profile = runs_of({{{"m;cache", 64 * kMegabyte}, {"m;session", sessions * kMegabyte}}}).profile;
    profile.columns[0].type = {"inuse_space", "bytes", Kind::kGauge};
    return single_run(std::move(profile), 0, "heap");
  };
  EXPECT_EQ(found_in(*compare(heap(30), heap(80), {Scale::kRaw})), Names{"+session"});
  EXPECT_EQ(found_in(*compare(heap(30), heap(31), {Scale::kRaw})), Names{});
}

TEST(Statistics, GiveTheTabledValuesOfT) {
  EXPECT_NEAR(critical_t(0.05, 1), 12.706, 0.001);
  EXPECT_NEAR(critical_t(0.05, 18), 2.101, 0.001);
  EXPECT_NEAR(critical_t(0.01, 1000), 2.581, 0.001);
  EXPECT_NEAR(critical_t(0.05, 1e6), 1.960, 0.001);
}

}  // namespace
}  // namespace ingle
