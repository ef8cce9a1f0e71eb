// What Grafana's questions select from a store. tests/schemas/querier tests their messages.
#include <fmt/core.h>

#include "base/testing/results.h"
#include "grafana/listings.h"
#include "grafana/series.h"
#include "grafana/stacks.h"
#include "jobs/upkeep.h"
#include "query/history.h"
#include "store/testing/uploads.h"

namespace ingle::grafana {
namespace {

using testing::fails_with;
using testing::kEpoch;
using testing::must;
using Selves = testing::Stacks;
using Points = std::map<int64_t, double>;  // By seconds after kEpoch.

constexpr const char* kCpu = "process_cpu:cpu:nanoseconds:cpu:nanoseconds";
constexpr const char* kInUse = "memory:inuse_space:bytes:space:bytes";

Times seconds(int64_t from, int64_t to) {
  return {to_milliseconds(kEpoch + from * kSecond), to_milliseconds(kEpoch + to * kSecond)};
}

Points points_of(const TimeSeries& series) {
  Points points;
  for (const TimeSeries::Point& point : series.points) points[(point.end - kEpoch) / kSecond] = point.value;
  return points;
}

double sum_of(const TimeSeries& series) {
  double sum = 0;
  for (const TimeSeries::Point& point : series.points) sum += point.value;
  return sum;
}

class GrafanaTest : public ::testing::Test, public testing::TestStore {
 protected:
  GrafanaTest() { clock.set(kEpoch + 4 * kDay); }

  // The upload may be changed until the next call.
  Upload& add(const Selves& stacks, int second, const std::string& node = "n1") {
    return waiting_.emplace_back(testing::upload_of(stacks, second, node));
  }

  Upload& add(const std::string& name, const SampleType& type, const Selves& stacks, int second,
              const std::string& node = "n1") {
    Upload& upload = add(stacks, second, node);
    upload.series.name = name;
    upload.profile = testing::profile_of(stacks, type);
    return upload;
  }

  void add_heap(const Selves& stacks, int second, const std::string& node) {
    add("memory", {"inuse_space", "bytes", Kind::kGauge}, stacks, second, node);
  }

  Context context() {
    for (const Result<Receipt>& receipt : (*this)->add_all(std::exchange(waiting_, {}))) must(receipt);
    return {**this, limits_, std::string(kDefaultTenant)};
  }

  void pack() {
    Metrics metrics;
    Upkeep upkeep(context().store, metrics);
    for (int round = 0; must(upkeep.run_round(true)); ++round) ASSERT_LT(round, 9);
  }

  Selves stacks(const StackQuestion& asked) {
    return testing::stacks_of(must(select_stacks(context(), asked, Detail::kFunctions)).profile);
  }

  std::vector<TimeSeries> series(const ChartQuestion& asked, bool average = false) {
    return must(select_series(context(), {asked, average}));
  }

 private:
  Limits limits_;
  std::vector<Upload> waiting_;
};

TEST(GrafanaTypeId, IsTheUsualOneWhateverWasStored) {
  const auto id = [](const char* name, const char* type, const char* unit) {
    std::string text = TypeId::of({name, {type, unit}}).text();
    EXPECT_EQ(must(TypeId::parse(text)).text(), text);
    return text;
  };
  EXPECT_EQ(id("process_cpu", "cpu", "microseconds"), kCpu);
  EXPECT_EQ(id("process_cpu", "cpu-clock:pppH", "nanoseconds"), kCpu);
  EXPECT_EQ(id("task-clock", "task-clock", "nanoseconds"), kCpu);
  EXPECT_EQ(id("wall", "cpu", "nanoseconds"), kCpu);
  EXPECT_EQ(id("process_cpu", "cpu-clock:u_samples", "count"), "process_cpu:samples:count:cpu:nanoseconds");
  EXPECT_EQ(id("process_cpu", "alloc_space", "bytes"), "memory:alloc_space:bytes:space:bytes");
  EXPECT_EQ(id("memory", "space", "bytes"), kInUse);
  EXPECT_EQ(id("block", "delay", "nanoseconds"), "block:delay:nanoseconds:contentions:count");
  EXPECT_EQ(id("goroutines", "goroutine", "count"), "goroutine:goroutine:count:goroutine:count");
  EXPECT_EQ(id("off_cpu", "cpu", "nanoseconds"), "off_cpu:cpu:nanoseconds:cpu:nanoseconds");
  EXPECT_EQ(id("cycles:u", "cycles:u", "count"), "cycles%3Au:cycles%3Au:count:cycles%3Au:count");
  EXPECT_EQ(id("\xff%", "{t}", ""), "%FF%25:%7Bt%7D::%7Bt%7D:");
  EXPECT_EQ(must(TypeId::parse("process_cpu:cpu:nanoseconds:::delta")).text(), kCpu);
  EXPECT_TRUE(fails_with(TypeId::parse("cpu"), "\"cpu\" is not the id of a profile type"));
}

TEST_F(GrafanaTest, OneIdAddsUpAllThatItStandsFor) {
  add({{"main", 5000}}, 0);
  add("process_cpu", {"cpu", "microseconds"}, {{"main", 2}}, 0, "n2");
  Profile& perf = add("process_cpu", {"cpu-clock", "nanoseconds"}, {{"main", 30}}, 0, "n3").profile;
  perf.columns.push_back({{"task-clock", "nanoseconds"}, perf.columns[0].values});
  const Question all{kCpu, "", seconds(0, 15)};
  EXPECT_EQ(must(list_types(context(), all.times)).size(), 1U);
  EXPECT_EQ(stacks({all}), (Selves{{"main", 7030}}));
  EXPECT_EQ(stacks({{kCpu, R"({node="n2"})", all.times}}), (Selves{{"main", 2000}}));
  EXPECT_EQ(points_of(series({all, {}, 15}).at(0)), (Points{{15, 7030}}));
  EXPECT_EQ(stacks({{kCpu, R"({__name__="memory"})", all.times}}), Selves());
}

TEST_F(GrafanaTest, SpansTracesAndCallSitesNarrowTheStacks) {
  const std::string trace = "trace_id=" + std::string(30, '0') + "ab";
  add({{"main;a span_id=000000000000000a root_span_id=000000000000000a " + trace, 1},
       {"main;a;b span_id=000000000000000b root_span_id=000000000000000a " + trace, 2},
       {"main;b;a span_id=000000000000000c", 4},
       {"main", 8}},
      0);
  const Question all{kCpu, "{}", seconds(40, 100)};  // As Grafana asks, for a span late in a long profile.
  EXPECT_EQ(stacks({all, {"A"}}), (Selves{{"main;a", 1}, {"main;a;b", 2}}));
  EXPECT_EQ(stacks({all, {"b", "000000000000000c"}}), (Selves{{"main;a;b", 2}, {"main;b;a", 4}}));
  EXPECT_EQ(stacks({all, {"b", "c"}, {"ab"}}), (Selves{{"main;a;b", 2}}));
  EXPECT_EQ(stacks({all, {}, {"ac"}}), Selves());
  EXPECT_EQ(stacks({all}), Selves());
  EXPECT_EQ(stacks({{kCpu, "", seconds(0, 9), {"main", "a"}}}), (Selves{{"main;a", 1}, {"main;a;b", 2}}));
  EXPECT_EQ(stacks({{kCpu, "", seconds(0, 9), {"a"}}}), Selves());
  EXPECT_TRUE(fails_with(select_stacks(context(), {all, {".*"}}, Detail::kFunctions), "is no span_id"));
}

TEST_F(GrafanaTest, ACounterIsSpreadSoThatItsRateDoesNotDependOnTheStep) {
  for (int second = 0; second < 60; second += 10) add({{"main;a endpoint=x", 30}, {"main;b", 70}}, second);
  add({{"main;b", 400}}, 120).timing = {kEpoch + 120 * kSecond, 40 * kSecond, 40 * kSecond};
  const Times times = seconds(0, 170);
  EXPECT_EQ(points_of(series({{kCpu, "", times}, {}, 15}).at(0)),
            (Points{{15, 150}, {30, 150}, {45, 150}, {60, 150}, {135, 150}, {150, 150}, {165, 100}}));
  EXPECT_EQ(points_of(series({{kCpu, R"({endpoint="x"})", times}, {}, 60}).at(0)), (Points{{60, 180}, {170, 0}}));
  EXPECT_EQ(points_of(series({{kCpu, "", times}, {}, 60}, true).at(0)), (Points{{60, 100}, {170, 400}}));
  EXPECT_TRUE(fails_with(select_series(context(), {{{kCpu, "", times}, {}, 0}}), "the step must be"));
  EXPECT_TRUE(fails_with(select_series(context(), {{{kCpu, "", times}, {}, 0.001}}), "max_timeline_points"));
}

TEST_F(GrafanaTest, AGaugeIsSummedOverProcessesAndNotOverTime) {
  for (int second = 0; second < 120; second += 10) {
    add_heap({{"main;a pool=x", 100}, {"main;b", 300}}, second, "n1");
    add_heap({{"main;b", 1000}}, second + 3, "n2");
  }
  const Question all{kInUse, "", seconds(0, 120)};
  for (const double step : {5.0, 15.0, 60.0}) {
    const Points points = points_of(series({all, {}, step}).at(0));
    EXPECT_EQ(static_cast<double>(points.size()) * step, 120);
    for (const auto& [time, value] : points) EXPECT_EQ(value, 1400) << time;
  }
  EXPECT_EQ(points_of(series({all, {}, 60}, true).at(0)), (Points{{60, 700}, {120, 700}}));
  const std::vector<TimeSeries> pools = series({all, {"pool"}, 60});
  EXPECT_EQ(points_of(pools.at(0)), (Points{{60, 1300}, {120, 1300}}));
  EXPECT_EQ(pools.at(1).labels, (Labels{{"pool", "x"}}));
  EXPECT_EQ(points_of(pools.at(1)), (Points{{60, 100}, {120, 100}}));
  EXPECT_EQ(stacks({all}), (Selves{{"main;a", 100}, {"main;b", 1300}}));
}

TEST_F(GrafanaTest, AGaugeByTheHourIsTheLevelOfThePagesTimeline) {
  for (int second = 0; second < 2 * 86400; second += 600) {
    add("memory", {"inuse_space", "bytes", Kind::kGauge}, {{"main", 1000 + second % 7000}}, second).timing.interval =
        10 * kMinute;
  }
  pack();
  const Points points = points_of(series({{kInUse, "", seconds(1234, 150'000)}, {}, 3600}).at(0));
  Query query = must(Query::begin(**this, {.from = kEpoch + 1234 * kSecond, .to = kEpoch + 150'000 * kSecond}));
  const Timeline::Line own = must(chart(query, {.step = kHour})).timeline.lines.at(0);
  ASSERT_EQ(points.size(), own.points.size());
  for (const Timeline::Point& point : own.points)
    EXPECT_NEAR(points.upper_bound((point.time - kEpoch) / kSecond)->second, point.value, 1e-6);
  EXPECT_EQ(points_of(series({{kInUse, "", seconds(1234, 150'000), {"main"}}, {}, 3600}).at(0)), points);
}

TEST_F(GrafanaTest, TheLimitKeepsTheLargestSeries) {
  for (const int node : {1, 4, 2, 3}) add({{"main", node}}, 0, fmt::format("n{}", node));
  const std::vector<TimeSeries> top = series({{kCpu, "", seconds(0, 15)}, {"node", "absent"}, 15, 2});
  ASSERT_EQ(top.size(), 2U);
  EXPECT_EQ(top[0].labels, (Labels{{"node", "n3"}}));
  EXPECT_EQ(top[1].labels, (Labels{{"node", "n4"}}));
}

TEST_F(GrafanaTest, ListingsHeedTheTypeAndTheLabelsOfSamples) {
  add({{"main endpoint=x span_id=a", 1}, {"main endpoint=y", 1}}, 0).series.labels["k8s.pod"] = "p";
  add({{"main endpoint=y", 1}}, 0, "n2");
  add_heap({{"main pool=z", 1}}, 0, "n3");
  const auto values = [&](const std::vector<std::string>& selectors, const std::string& name) {
    std::string all;
    for (const Labels& labels : must(list_series(context(), {selectors, seconds(0, 9)}, {name})))
      all += labels.at(name);
    return all;
  };
  const std::string of_cpu = fmt::format("{{__profile_type__=\"{}\", }}", kCpu);
  EXPECT_EQ(values({of_cpu}, "node"), "n1n2");
  EXPECT_EQ(values({R"({endpoint="x"})", R"({__name__="memory"})"}, "node"), "n1n3");
  EXPECT_EQ(values({""}, "endpoint"), "xy");
  EXPECT_EQ(values({R"({node="n3"})"}, "__profile_type__"), kInUse);
  std::set<std::string> names = must(list_label_names(context(), {{of_cpu}, seconds(0, 9)}));
  std::erase_if(names, is_type_label);
  EXPECT_EQ(names, (std::set<std::string>{"endpoint", "node", "service_name"}));
  EXPECT_TRUE(must(list_label_names(context(), {{}, seconds(0, 9), true})).contains("k8s.pod"));
}

TEST_F(GrafanaTest, SeriesAndStacksEqualPlainSumsInTheHeadAndInRollUps) {
  std::mt19937 random(11);
  struct Sent {
    int second;
    Labels labels;
    std::string stack;
    int64_t value;
  };
  std::vector<Sent> sent;
  for (int i = 0; i < 600; ++i) {
    const int second = static_cast<int>(random() % 8 * 6 * 3600 + random() % 3600);
    const std::string node = fmt::format("n{}", random() % 2);
    Selves selves;
    for (const char* endpoint : {"x", "y"}) {
      sent.push_back({second,
                      {{"node", node}, {"endpoint", endpoint}},
                      random() % 2 == 0 ? "main;a;b" : "main;b",
                      static_cast<int64_t>(random() % 1'000'000) - 1000});
      selves[fmt::format("{} endpoint={}", sent.back().stack, endpoint)] = sent.back().value;
    }
    add(selves, second, node);
  }
  for (int round = 0; round < 80; ++round) {
    if (round == 10) pack();
    const int from = static_cast<int>(random() % 50'000);
    const int to = from + 1 + static_cast<int>(random() % 150'000);
    const bool only_x = random() % 3 == 0;
    const bool only_a = random() % 3 == 0;
    ChartQuestion asked{{kCpu, only_x ? R"({endpoint="x"})" : "", seconds(from, to)}};
    if (only_a) asked.question.call_site = {"main", "a"};
    for (const char* name : {"node", "endpoint"}) {
      if (random() % 2 == 0) asked.group_by.emplace_back(name);
    }
    asked.step = std::array{17.5, 600.0, 3600.0, 7200.0}[random() % 4];

    Selves wanted_stacks;
    std::map<Labels, double> wanted;
    for (const Sent& one : sent) {
      if (one.second < from || one.second >= to || (only_x && one.labels.at("endpoint") != "x")) continue;
      if (only_a && one.stack != "main;a;b") continue;
      Labels group;
      for (const std::string& name : asked.group_by) group[name] = one.labels.at(name);
      wanted[group] += static_cast<double>(one.value);
      wanted_stacks[one.stack] += one.value;
    }
    std::map<Labels, double> got;
    for (const TimeSeries& line : series(asked)) {
      got[line.labels] = sum_of(line);
      EXPECT_GT(line.points.front().end, kEpoch + from * kSecond);
      EXPECT_LE(line.points.back().end, kEpoch + to * kSecond);
    }
    EXPECT_EQ(got, wanted) << round;
    EXPECT_EQ(stacks({asked.question}), wanted_stacks) << round;
  }

  Query query = must(Query::begin(**this, {.from = kEpoch, .to = kEpoch + 2 * kDay}));
  Measurer measurer(query, must(Subset::of(context(), {kCpu})), {"main"}, {"endpoint"});
  must(measurer.visit_shares(must(Steps::of(query, 3600, {})).grain(), {}, [](const Found& found, const auto&) {
    EXPECT_EQ(found.portion.profile, nullptr) << "steps of an hour should read roll-ups only";
    return Status();
  }));
}

TEST(GrafanaPgo, KeepsTheLastLocations) {
  const Profile profile = testing::profile_of({{"main:1;a:2;b:3", 1}, {"init:1;a:2;b:4", 2}, {"main:9", 4}});
  EXPECT_EQ(testing::stacks_of(trimmed_for_pgo(profile, 2, false)),
            (Selves{{"a:2;b:3", 1}, {"a:2;b:4", 2}, {"main:9", 4}}));
  EXPECT_EQ(testing::stacks_of(trimmed_for_pgo(profile, 2, true)), (Selves{{"a:2;b", 3}, {"main", 4}}));
}

}  // namespace
}  // namespace ingle::grafana
