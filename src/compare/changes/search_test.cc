#include "compare/changes/search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "compare/testing/fleet_trial.h"
#include "compare/testing/stacks_in_memory.h"

namespace ingle {
namespace {

using Costs = std::map<std::string, double>;
using Said = std::vector<std::string>;

constexpr Nanos kMonday = 19'674 * kDay;

// One process in one hour, for a test to alter.
struct Turn {
  int hour = 0;
  int node = 0;
  Costs costs;
  Labels labels;
  bool is_up = true;
  double requests = -1;
  Nanos delay = 0;  // Of its profile, within the hour.

  void scale(std::string_view part, double factor) {
    for (auto& [stack, cost] : costs) cost *= stack.find(part) != std::string::npos ? factor : 1;
  }
  void rename(const std::string& from, const std::string& to) {
    for (auto [stack, cost] : std::exchange(costs, {})) {
      const size_t found = stack.find(from);
      costs[found == std::string::npos ? stack : std::string(stack).replace(found, from.size(), to)] = cost;
    }
  }
  // One node an hour.
  bool deploy(int start, const std::string& version) {
    if (hour >= start + node && !version.empty()) labels["version"] = version;
    return hour >= start + node;
  }
};

struct Fleet {
  int hours = 120;
  int nodes = 5;
  bool is_gauge = false;
};

std::vector<FoundChange> search(const std::function<void(Turn&)>& alter, Fleet fleet = {}) {
  const Costs usual = {{"main;serve;list;sort", 5},   {"main;serve;list;read", 15},
                       {"main;serve;list;log", 5},    {"main;serve;page;head", 8},
                       {"main;serve;page;rows", 12},  {"main;serve;page;log", 5},
                       {"main;serve;login;hash", 20}, {"main;serve;login;log", 5},
                       {"main;serve;cart;price", 17}, {"main;metrics", 8}};
  testing::StacksInMemory stacks =
      fleet.is_gauge ? testing::StacksInMemory({"inuse_space", "bytes", Kind::kGauge}, 0) : testing::StacksInMemory();
  std::mt19937_64 random(1);
  for (int hour = 0; hour < fleet.hours; ++hour) {
    for (int node = 0; node < fleet.nodes; ++node) {
      Turn turn{hour, node, usual, {{"node", std::to_string(node)}, {"version", "v1"}}};
      const double day = 2 * std::numbers::pi * hour / 24;
      if (!fleet.is_gauge) turn.scale("serve", 1 + 0.4 * std::sin(day));
      if (!fleet.is_gauge) turn.scale("page", 1 + 0.3 * std::cos(day));
      alter(turn);
      testing::Stacks counts;
      for (const auto& [stack, cost] : turn.costs)
        counts[stack] = std::llround(400 * cost + std::sqrt(400 * cost) * testing::draw_normal(random));
      if (turn.is_up) stacks.add(turn.labels, kMonday + hour * kHour + turn.delay, counts, turn.requests);
    }
  }
  return stacks.search();
}

// "sort up 50 v2", sorted.
Said said(const std::function<void(Turn&)>& alter, Fleet fleet = {}) {
  Said lines;
  for (const FoundChange& change : search(alter, fleet)) {
    lines.push_back((change.is_of_whole_service ? "all of " : "") + change.function +
                    (change.delta() > 0 ? " up " : " down ") + std::to_string((change.time - kMonday) / kHour) +
                    (change.deploy ? " " + change.deploy->to : ""));
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

TEST(Changes, AStepHasItsSizeAndTheComparisonThatShowsIt) {
  const auto found = search([](Turn& t) { t.scale("sort", t.hour >= 50 ? 1.1 : 1); });
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].function, "sort");
  EXPECT_EQ(found[0].time, kMonday + 50 * kHour);
  EXPECT_NEAR(found[0].after / found[0].before, 1.1, 0.01);
  EXPECT_NEAR(found[0].delta(), 5 * 200 * 1e7 / 10, 1e8);  // Five nodes have 200 samples more in ten seconds.
  EXPECT_EQ(found[0].base.range, (TimeRange{kMonday + 26 * kHour, kMonday + 50 * kHour}));
  EXPECT_EQ(found[0].target.range, (TimeRange{kMonday + 50 * kHour, kMonday + 74 * kHour}));
  EXPECT_EQ(found[0].chart.size(), 120);
}

TEST(Changes, TheSharesThatALargeStepLowersAreNoChanges) {
  EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.hour >= 50 ? 12 : 1); }), Said{"sort up 50"});
  EXPECT_EQ(said([](Turn& t) { t.scale("hash", t.hour >= 50 ? 0.2 : 1); }), Said{"hash down 50"});
}

TEST(Changes, AreChargedToTheResponsibleFrame) {
  EXPECT_EQ(said([](Turn& t) { t.scale("list", t.hour >= 50 ? 1.3 : 1); }), Said{"list up 50"});
  EXPECT_EQ(said([](Turn& t) { t.scale(";page;log", t.hour >= 50 ? 1.5 : 1); }), Said{"page up 50"});
  const auto everywhere = [](Turn& t) {
    for (const char* caller : {"list;log", "page;log", "login;log"}) t.scale(caller, t.hour >= 50 ? 1.3 : 1);
  };
  EXPECT_EQ(said(everywhere), Said{"log up 50"});
  const auto two_of_three = [](Turn& t) {
    for (const char* leaf : {"head", "rows"}) t.scale(leaf, t.hour >= 50 ? 1.3 : 1);
  };
  EXPECT_EQ(said(two_of_three), (Said{"head up 50", "rows up 50"}));
}

// Each of them is too light to be charged.
void add_light_callees(Turn& t, const std::string& caller, int count) {
  for (int i = 0; i < count; ++i) t.costs[caller + ";item" + std::to_string(i)] = t.costs["main;serve;list;sort"] / 50;
}

TEST(Changes, StepsOfAFunctionAndOfItsPartCountEachStackOnce) {
  const auto found = search([](Turn& t) {
    add_light_callees(t, "main;serve;batch", 100);
    t.costs["main;serve;batch"] = t.costs["main;serve;list;sort"] * (t.hour >= 50 ? 3 : 1);
    t.scale("batch", t.hour >= 50 ? 1.3 : 1);
  });
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].function, "batch");
  const double unit = 5 * 400 * 1e7 / 10;  // A cost of 1 on five nodes, in ten seconds.
  EXPECT_NEAR(found[0].before / unit, 10 + 5, 1);
  EXPECT_NEAR(found[0].after / unit, 1.3 * (10 + 15), 1);
  EXPECT_NEAR(found[0].chart[72].level / unit, 1.3 * (10 + 15), 1);  // The traffic is at its mean in that hour.
}

TEST(Changes, APartThatStaysWhileItsCallerRisesIsNoChange) {
  for (const int weight : {40, 90}) {
    const auto all_but_one = [&](Turn& t) {
      add_light_callees(t, "main;serve;batch", 300);
      t.scale("batch", t.hour >= 50 ? 1.15 : 1);
      add_light_callees(t, "main;serve;batch;steady", weight);
    };
    EXPECT_EQ(said(all_but_one), Said{"batch up 50"}) << weight;
  }
}

TEST(Changes, AStepOfTheWholeServiceIsNotAddedToItsFunctions) {
  const auto found = search([](Turn& t) {
    t.costs["main;serve"] = t.costs["main;serve;list;sort"];
    if (!t.deploy(50, "v2")) return;
    t.scale("main", 1.3);
    t.costs["main;serve"] *= 2;
  });
  ASSERT_EQ(found.size(), 2);
  EXPECT_NE(found[0].is_of_whole_service, found[1].is_of_whole_service);
  for (const FoundChange& change : found) {
    EXPECT_EQ(change.function, "serve");
    for (const FoundChange::Point& point : change.chart) EXPECT_LE(point.share, 1.0001);
  }
}

TEST(Changes, ANewFunctionRisesFromNothing) {
  const auto found = search([](Turn& t) {
    if (t.deploy(50, "v2")) t.costs["main;serve;cart;audit"] = t.costs["main;serve;cart;price"] / 4;
  });
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].function, "audit");
  EXPECT_EQ(found[0].before, 0);
  ASSERT_TRUE(found[0].deploy);
  EXPECT_EQ(found[0].deploy.value_or(Deploy()).rollout.from, kMonday + 50 * kHour);
}

TEST(Changes, ARollOutIsOneChangeAndARevertIsAnother) {
  const auto rolled_back = [](Turn& t) { t.scale("sort", t.deploy(30, "v2") != t.deploy(70, "v1") ? 1.5 : 1); };
  EXPECT_EQ(said(rolled_back), (Said{"sort down 70 v1", "sort up 30 v2"}));
  EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.deploy(30, "") ? 1.5 : 1); }), Said{"sort up 30"});
  EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.hour >= 30 && t.hour < 45 ? 1.5 : 1); }),
            (Said{"sort down 45", "sort up 30"}));
}

TEST(Changes, AStepAwayFromADeployIsNotTiedToIt) {
  const auto later = [](Turn& t) {
    t.deploy(30, "v2");
    t.scale("sort", t.hour >= 40 ? 1.2 : 1);
  };
  EXPECT_EQ(said(later), Said{"sort up 40"});
}

TEST(Changes, RenamesAndWrappersAreNoChanges) {
  for (const char* version : {"v2", ""}) {
    const auto respelt = [&](Turn& t) {
      if (!t.deploy(50, version)) return;
      t.rename("rows", "table");
      t.rename("login", "signIn");
      t.rename("serve;", "serve;trace;");
    };
    EXPECT_EQ(said(respelt), Said()) << version;
  }
  const auto dearer_too = [](Turn& t) {
    if (!t.deploy(50, "v2")) return;
    t.scale("rows", 1.2);
    t.rename("rows", "table");
  };
  EXPECT_EQ(said(dearer_too), Said{"table up 50 v2"});
}

TEST(Changes, AnOddNodeIsNoChange) {
  for (const int nodes : {2, 5, 30}) {
    const Fleet fleet{.nodes = nodes};
    EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.node == 1 && t.hour >= 50 ? 9 : 1); }, fleet), Said()) << nodes;
    for (const bool joins : {true, false}) {
      const auto odd = [&](Turn& t) {
        t.scale("sort", t.node == 1 ? 9 : 1);
        t.is_up = t.node != 1 || (t.hour >= 50) == joins;
      };
      EXPECT_EQ(said(odd, fleet), Said()) << nodes << joins;
    }
  }
}

TEST(Changes, ReplicasGapsAndSpikesAreNoChanges) {
  const auto doubled = [](Turn& t) {
    t.is_up = t.node < 4 || t.hour >= 50;
    t.scale("serve", t.hour >= 50 ? 0.5 : 1);
  };
  EXPECT_EQ(said(doubled, {.nodes = 8}), Said());
  EXPECT_EQ(said([](Turn& t) { t.is_up = t.hour < 40 || t.hour >= 57; }), Said());
  EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.hour == 50 || t.hour == 51 ? 5 : 1); }), Said());
}

TEST(Changes, WeekendsAndNightlyJobsAreNoChanges) {
  // Whether or not the calendar agrees, and with its start, its end or both in the week.
  for (const int start : {120, 60, 140, 150}) {
    const auto weekend = [&](Turn& t) {
      if (t.hour % 24 >= 2 && t.hour % 24 < 8) t.costs["main;compact"] = 10;
      if ((t.hour + 168 - start) % 168 >= 48) return;
      t.scale("serve", 0.6);
      t.scale("page", 1.4);
    };
    EXPECT_EQ(said(weekend, {.hours = 168}), Said()) << start;
  }
}

TEST(Changes, AllOfAServiceNeedsRequestsOrBothBuilds) {
  const auto slower = [](Turn& t) { t.scale("main", t.hour >= 50 ? 1.3 : 1); };
  EXPECT_EQ(said(slower), Said());
  const auto counted = [&](Turn& t) {
    for (const auto& [stack, cost] : t.costs) t.requests = std::max(t.requests, 0.0) + 1000 * cost;
    slower(t);
  };
  EXPECT_EQ(said(counted), Said{"all of serve up 50"});
  EXPECT_EQ(said([](Turn& t) { t.scale("main", t.deploy(50, "v2") ? 1.3 : 1); }), Said{"all of serve up 50 v2"});
  const auto never_together = [](Turn& t) {
    if (t.hour < 50 || (t.hour == 50 && t.node < 3)) return;
    t.labels["version"] = "v2";
    t.delay = 30 * kMinute;
    t.scale("main", 1.3);
  };
  EXPECT_EQ(said(never_together, {.nodes = 6}), Said());
}

TEST(Changes, SixHoursAreEnough) {
  EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.hour >= 3 ? 1.3 : 1); }, {.hours = 6}), Said{"sort up 3"});
  for (const int hours : {6, 12, 24, 40}) EXPECT_EQ(said([](Turn&) {}, {.hours = hours}), Said()) << hours;
}

TEST(Changes, AHeapStepsButALeakOrARestartDoesNot) {
  const Fleet heap{.is_gauge = true};
  EXPECT_EQ(said([](Turn& t) { t.scale("sort", t.deploy(50, "v2") ? 1.5 : 1); }, heap), Said{"sort up 50 v2"});
  const auto leaking = [](Turn& t) {
    const int age = t.deploy(60, "v2") ? t.hour - 60 - t.node : t.hour;
    t.scale("sort", 1 + 0.2 * age);
    t.scale("rows", 1 - 0.9 * std::exp(-age / 2.0) * (t.hour > 30 ? 1 : 0));
  };
  EXPECT_EQ(said(leaking, heap), Said());
}

TEST(Changes, GeneratedWeeksHaveTheirStepAndLittleElse) {
  constexpr size_t kWeeks = 5;
  size_t found = 0;
  size_t others = 0;
  for (uint64_t seed = 0; seed < kWeeks; ++seed) {
    const testing::FleetTrial trial(seed, 10, kHour, 8000);
    testing::StacksInMemory stacks;
    stacks.add(trial.schedule(), trial.service());
    const testing::TrialMarks marks = trial.mark(stacks.search());
    found += marks.dated && marks.tied ? 1 : 0;
    others += marks.false_changes.size();
  }
  EXPECT_GE(found, kWeeks - 1);
  EXPECT_LE(others, kWeeks);
}

}  // namespace
}  // namespace ingle
