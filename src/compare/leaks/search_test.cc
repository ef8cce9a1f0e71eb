#include "compare/leaks/search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "compare/testing/heap_log.h"
#include "compare/testing/leak_trials.h"

namespace ingle {
namespace {

using testing::HeapLog;
using testing::Stacks;
using Names = std::vector<std::string>;

constexpr Nanos kStart = 19'676 * kDay;
constexpr double kMegabyte = 1e6;

// Megabytes by stack, from the age of the process and the time, both in hours.
using Model = std::function<std::map<std::string, double>(double age, double now)>;

struct Pod {
  Labels labels = {{"pod", "a"}};
  double from = 0;
  double to = 6;
  double age = 0;  // At `from`.
  double minutes = 5;
  double noise = 0.01;
};

class LeakSearch : public ::testing::Test {
 protected:
  void run(const Pod& pod, const Model& model) {
    for (double now = pod.from; now < pod.to - 1e-6; now += pod.minutes / 60) {
      Stacks stacks = {{"main.load", 100'000'000}};
      for (const auto& [stack, size] : model(pod.age + now - pod.from, now))
        stacks[stack] = std::llround(size * kMegabyte * (1 + pod.noise * testing::draw_normal(random_)));
      log_.add(pod.labels, kStart + std::llround(now * 3600) * kSecond, stacks);
    }
  }

  LeakReport search() const { return log_.search(); }
  Names names() const {
    Names found;
    for (const Leak& leak : search().leaks) found.push_back(leak.place.function);
    return found;
  }
  void reset() { log_ = HeapLog(); }

  static double traffic(double now) { return 1 - 0.5 * std::cos(now / 12 * std::numbers::pi); }
  static double tooth(double time, double period) { return std::fmod(time / period + 1e-9, 1); }

  // The leak is about 1% of the heap an hour.
  static Model with_leak(double rate) {
    return [rate](double age, double now) {
      return std::map<std::string, double>{{"main.serve:3;main.keep:7;bytes.Clone:9", rate * age},
                                           {"main.serve:4;main.fill:8", 80 * std::min(age / 1.5, 1.0)},
                                           {"main.serve:5;main.warm:9", 60 * (1 - std::exp(-age))},
                                           {"main.serve:6;main.garbage:10", 100 * tooth(now, 0.37)}};
    };
  }

  HeapLog log_;
  std::mt19937_64 random_{1};
};

TEST_F(LeakSearch, NamesTheLineAndTheRate) {
  run({}, with_leak(3));
  const LeakReport report = search();
  ASSERT_EQ(names(), Names{"main.keep"});
  const Leak& leak = report.leaks[0];
  EXPECT_EQ(leak.place.line, 7);
  EXPECT_EQ(leak.stack, (Names{"main.serve", "main.keep", "bytes.Clone"}));
  EXPECT_NEAR(leak.growth_per_hour, 3e6, 0.1e6);
  EXPECT_NEAR(leak.share_per_hour, 0.01, 0.002);
  EXPECT_NEAR(leak.held, 18e6, 1e6);
  EXPECT_EQ(leak.processes[0].chart.size(), 72);
  EXPECT_LT(leak.evidence.base.to, leak.evidence.target.from);
  EXPECT_TRUE(leak.active && report.history.enough);
}

TEST_F(LeakSearch, FollowsRestartsUnderTheSameLabels) {
  for (const double life : {2.5, 4.0, 11.0}) {
    reset();
    for (double from = 0; from < 22; from += life) run({.from = from, .to = from + life}, with_leak(3));
    ASSERT_EQ(names(), Names{"main.keep"}) << life;
    EXPECT_NEAR(search().leaks[0].growth_per_hour, 3e6, 0.2e6);
    EXPECT_EQ(search().leaks[0].processes[0].restarts.size(), std::ceil(22 / life) - 1);
  }
}

TEST_F(LeakSearch, SeesARestartWithNoCacheToShowIt) {
  run({.to = 24}, [](double, double now) {
    return std::map<std::string, double>{{"main.keep", 5 + 12 * tooth(now + 5, 6)}};
  });
  ASSERT_EQ(names(), Names{"main.keep"});
  EXPECT_NEAR(search().leaks[0].growth_per_hour, 2e6, 0.1e6);
}

TEST_F(LeakSearch, PassesOverASawtoothOfAnyPeriod) {
  for (const double period : {0.01, 0.09, 0.5, 1.0, 2.0, 3.0, 5.0, 9.0}) {
    reset();
    run({.to = 24}, [&](double age, double now) {
      return std::map<std::string, double>{{"main.garbage", 100 * tooth(now, period)},
                                           {"main.fill", 50 * std::min(age, 1.0)}};
    });
    EXPECT_EQ(names(), Names{}) << period;
  }
}

TEST_F(LeakSearch, FindsAFloorThatRisesBeneathASawtooth) {
  run({.minutes = 1, .noise = 0}, [](double age, double now) {
    return std::map<std::string, double>{{"main.keep", 50 + 2 * age + 100 * tooth(now, 0.25)}};
  });
  ASSERT_EQ(names(), Names{"main.keep"});
  EXPECT_NEAR(search().leaks[0].growth_per_hour, 2e6, 0.2e6);
}

TEST_F(LeakSearch, PassesOverCaches) {
  for (const double hours : {0.1, 1.0, 2.0, 3.0, 4.0, 5.0}) {
    reset();
    run({}, [&](double age, double) {
      return std::map<std::string, double>{{"main.fill", 80 * std::min(age / hours, 1.0)},
                                           {"main.warm", 80 * (1 - std::exp(-age / hours * 1.7))}};
    });
    EXPECT_EQ(names(), Names{}) << hours;
  }
}

TEST_F(LeakSearch, AnOldPodSpeaksForTheCachesOfYoungOnes) {
  const auto model = [](double age, double) {
    return std::map<std::string, double>{{"main.fill", 10 * std::min(age, 10.0)}};
  };
  run({}, model);
  EXPECT_EQ(names(), Names{"main.fill"});
  run({.labels = {{"pod", "old"}}, .age = 30}, model);
  EXPECT_EQ(names(), Names{});
}

TEST_F(LeakSearch, KnowsACacheUnderANewName) {
  for (const bool is_new : {false, true}) {
    run({{{"version", is_new ? "v2" : "v1"}}, is_new ? 12.0 : 0, is_new ? 15.0 : 12}, [&](double age, double) {
      return std::map<std::string, double>{{is_new ? "main.store" : "main.fill", 20 * std::min(age, 4.0)}};
    });
  }
  EXPECT_EQ(names(), Names{});
}

TEST_F(LeakSearch, AMorningsRiseIsNoLeak) {
  const auto model = [](double, double now) {
    return std::map<std::string, double>{
        {"main.a", 50 * traffic(now)}, {"main.b", 20 * traffic(now)}, {"main.c", 9 * traffic(now)}};
  };
  for (const double from : {0, 2, 3, 4, 6}) {
    reset();
    run({.from = from, .to = from + 6, .noise = 0.02}, model);
    EXPECT_EQ(names(), Names{}) << from;
  }
  reset();
  run({.to = 34}, [](double, double now) { return std::map<std::string, double>{{"main.a", 50 * traffic(now)}}; });
  EXPECT_EQ(names(), Names{});
}

TEST_F(LeakSearch, RanksASureLeakAboveWhatMayBeTraffic) {
  run({.from = 3, .to = 9}, [](double age, double now) {
    return std::map<std::string, double>{{"main.session", 100 * traffic(now)}, {"main.keep", 2 * age}};
  });
  EXPECT_EQ(names().at(0), "main.keep");
}

TEST_F(LeakSearch, TellsWhichVersionBroughtItAndWhichFixedIt) {
  for (int version = 0; version < 4; ++version) {
    for (const char* node : {"a", "b"}) {
      run({{{"node", node}, {"version", "v" + std::to_string(8 + version)}}, 8.0 * version, 8.0 * version + 8},
          with_leak(version == 1 || version == 2 ? 3 : 0));
    }
  }
  ASSERT_EQ(names(), Names{"main.keep"});
  const Leak leak = search().leaks[0];
  EXPECT_EQ(leak.first_version, "v9");
  EXPECT_EQ(leak.fixed_version, "v11");
  EXPECT_TRUE(leak.new_in_version);
  EXPECT_FALSE(leak.active);
  EXPECT_EQ(leak.processes.size(), 4);
  EXPECT_EQ(leak.processes_seen, 8);
}

TEST_F(LeakSearch, StaysActiveWhileTheNextVersionIsTooYoungToTell) {
  run({{{"version", "v1"}}}, with_leak(3));
  run({{{"version", "v2"}}, 6, 6.3}, with_leak(3));
  ASSERT_EQ(names(), Names{"main.keep"});
  EXPECT_TRUE(search().leaks[0].active);
}

TEST_F(LeakSearch, DatesALeakThatBeginsLate) {
  run({.to = 72, .minutes = 15}, [](double, double now) {
    return std::map<std::string, double>{{"main.keep", 10 + 1.2 * std::max(now - 66, 0.0)}};
  });
  ASSERT_EQ(names(), Names{"main.keep"});
  EXPECT_NEAR(to_seconds(search().leaks[0].time.from - kStart) / 3600, 66, 0.6);
  EXPECT_NEAR(search().leaks[0].growth_per_hour, 1.2e6, 0.1e6);
}

TEST_F(LeakSearch, FindsASliceThatDoublesUntilItIsOverdue) {
  const auto doubling = [](double limit) {
    return [limit](double age, double) {
      return std::map<std::string, double>{
          {"main.keep", std::exp2(std::ceil(std::log2(0.1 + 3 * std::min(age, limit))))}};
    };
  };
  for (const double hours : {3.0, 4.0, 5.0, 5.5, 7.0, 10.0}) {
    reset();
    run({.to = hours}, doubling(100));
    ASSERT_EQ(names(), Names{"main.keep"}) << hours;
    EXPECT_NEAR(search().leaks[0].growth_per_hour, 3e6, 0.6e6);
  }
  reset();
  run({}, doubling(2));
  EXPECT_EQ(names(), Names{});
}

TEST_F(LeakSearch, AddsUpPodsThatAreEachTooBrief) {
  for (int pod = 0; pod < 40; ++pod) {
    run({{{"pod", std::to_string(pod)}}, pod * 0.25, pod * 0.25 + 0.6}, [](double age, double) {
      return std::map<std::string, double>{{"main.keep", 1.5 * age}, {"main.warm", 50 * (1 - std::exp(-age * 8))}};
    });
  }
  ASSERT_EQ(names(), Names{"main.keep"});
  EXPECT_NEAR(search().leaks[0].growth_per_hour, 1.5e6, 0.1e6);
}

TEST_F(LeakSearch, ChargesTheCallerOfASharedHelper) {
  run({}, [](double age, double now) {
    return std::map<std::string, double>{{"main.keep:5;main.allocate:2", 2 * age},
                                         {"main.fill:9;main.allocate:2", 80 * std::min(age / 4, 1.0)},
                                         {"main.reply:1;main.allocate:2", 50 * traffic(now + 14)}};
  });
  ASSERT_EQ(names(), Names{"main.keep"});
  EXPECT_EQ(search().leaks[0].place.line, 5);
  EXPECT_NEAR(search().leaks[0].growth_per_hour, 2e6, 0.1e6);
}

TEST_F(LeakSearch, TellsTwoLinesOfOneFunctionApart) {
  run({}, [](double age, double) {
    return std::map<std::string, double>{{"main.serve:5", 2 * age}, {"main.serve:9", 80 * std::min(age / 3, 1.0)}};
  });
  ASSERT_EQ(names(), Names{"main.serve"});
  EXPECT_EQ(search().leaks[0].place.line, 5);
}

TEST_F(LeakSearch, AGapIsNeitherALeakNorTheEndOfOne) {
  for (const double rate : {0, 3}) {
    reset();
    run({.to = 3}, with_leak(rate));
    run({.from = 9, .to = 12, .age = 9}, with_leak(rate));
    EXPECT_EQ(names(), rate > 0 ? Names{"main.keep"} : Names{});
  }
}

TEST_F(LeakSearch, NamesAGoroutineWithNoneOfOurCodeByWhereItBegan) {
  log_ = HeapLog({"goroutine", "count", Kind::kGauge});
  for (int step = 0; step < 20; ++step) {
    log_.add({}, kStart + step * 10 * kMinute,
             {{"net/http.(*persistConn).readLoop;bufio.(*Reader).Peek;runtime.gopark", 5 * step},
              {"main.watch:12;sync.(*WaitGroup).Wait:116;runtime.gopark:363", 9 * step + 1}});
  }
  EXPECT_EQ(names(), (Names{"main.watch", "net/http.(*persistConn).readLoop"}));
}

TEST_F(LeakSearch, SaysHowMuchHistoryItNeeds) {
  EXPECT_EQ(search().history.need, kHour);
  run({.to = 1.0 / 3, .minutes = 1}, [](double age, double) {
    return std::map<std::string, double>{{"main.keep", age}};
  });
  const LeakReport report = search();
  EXPECT_TRUE(report.leaks.empty());
  EXPECT_FALSE(report.history.enough);
  EXPECT_EQ(report.history.have, 20 * kMinute);
  EXPECT_NE(report.history.message.find("at least 1h"), std::string::npos);
}

}  // namespace
}  // namespace ingle
