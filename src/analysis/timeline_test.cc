#include "analysis/timeline.h"

#include <gtest/gtest.h>

#include "analysis/time_ranges.h"

namespace ingle {
namespace {

constexpr int64_t kGiB = int64_t{1} << 30;

// A profile every ten seconds from `from` until `to`, each measured for `measured` seconds.
ProcessHistory process(int from, int to, int measured, int64_t value, Kind kind = Kind::kCounter, int every = 10) {
  ProcessHistory history;
  for (int start = from; start < to; start += every) {
    history.readings.push_back(Reading::of(kind, {start * kSecond, measured * kSecond, 10 * kSecond}, value));
  }
  return history;
}

std::vector<double> levels(const History& history, Nanos step) {
  const Timeline drawn = timeline(history, step);
  std::vector<double> values;
  for (const Timeline::Point& point : drawn.lines.at(0).points) values.push_back(point.value);
  return values;
}

void expect_flat(const History& history, double level) {
  for (const Nanos step : {kSecond, 7 * kSecond, 10 * kSecond, kMinute, kHour}) {
    for (const double value : levels(history, step)) EXPECT_NEAR(value, level, level * 1e-9) << "step " << step;
  }
}

TEST(Rate, CountsCoveredTimeOnly) {
  // Three processes, profiled in turns for 7 s of every 10, each use half a core.
  const History history{Kind::kCounter,
                        {0, 600 * kSecond},
                        {process(0, 120, 7, 3500), process(3, 120, 7, 3500), process(6, 115, 7, 3500)}};
  const Summary summary = summarize(history);
  EXPECT_EQ(summary.total, Number(int64_t{35} * 3500));
  EXPECT_EQ(summary.profiles, 35U);
  EXPECT_DOUBLE_EQ(summary.coverage->covered_seconds, 35 * 7);
  EXPECT_NEAR(*summary.coverage->rate, 1500, 1e-6);
  expect_flat(history, 1500);
}

TEST(Rate, AMissedProfileIsAGapAndNotADip) {
  History history{Kind::kCounter, {0, 60 * kSecond}, {process(0, 60, 5, 500)}};
  history.processes[0].readings.erase(history.processes[0].readings.begin() + 2);
  EXPECT_DOUBLE_EQ(*summarize(history).coverage->rate, 100);
  EXPECT_EQ(levels(history, 10 * kSecond), std::vector<double>(5, 100));
  expect_flat(history, 100);
}

TEST(Rate, AReplacedProcessIsNotCountedTwice) {
  const History history{Kind::kCounter, {0, kHour}, {process(0, 90, 10, 1000), process(90, 200, 10, 1000)}};
  EXPECT_DOUBLE_EQ(*summarize(history).coverage->rate, 100);
  expect_flat(history, 100);
}

TEST(Rate, ProcessesThatShareTheirLabelsAddUp) {
  History history{Kind::kCounter, {0, kHour}, {process(0, 60, 10, 1000)}};
  for (const Reading& twin : process(0, 60, 10, 500).readings) history.processes[0].readings.push_back(twin);
  EXPECT_DOUBLE_EQ(*summarize(history).coverage->rate, 150);
  expect_flat(history, 150);
}

TEST(Gauge, IsSummedOverProcessesAndAveragedOverTime) {
  const History history{Kind::kGauge,
                        {0, kDay},
                        {process(0, 600, 10, kGiB, Kind::kGauge), process(0, 600, 10, kGiB, Kind::kGauge),
                         process(300, 600, 10, kGiB, Kind::kGauge)}};
  const Summary summary = summarize(history);
  EXPECT_EQ(summary.total, Number(kGiB * 5 / 2));
  EXPECT_FALSE(summary.coverage->rate);
  EXPECT_EQ(levels(history, 5 * kMinute), (std::vector<double>{2.0 * kGiB, 3.0 * kGiB}));
}

TEST(Gauge, ProfilesThatReachPastTheRangeDoNotInflateIt) {
  const History staggered{
      Kind::kGauge, {0, kMinute}, {process(0, 60, 10, kGiB, Kind::kGauge), process(5, 60, 10, kGiB, Kind::kGauge)}};
  EXPECT_EQ(summarize(staggered).total, Number(2 * kGiB));
  expect_flat(staggered, 2.0 * kGiB);
  EXPECT_EQ(summarize({Kind::kGauge, {0, kSecond}, {process(0, 1, 10, kGiB, Kind::kGauge)}}).total, Number(kGiB));
}

TEST(Gauge, AfterMissedScrapesStandsForTheLastIntervalOnly) {
  const History history{Kind::kGauge, {0, kDay}, {{"", {Reading::of(Kind::kGauge, {0, kHour, 10 * kSecond}, kGiB)}}}};
  const Timeline drawn = timeline(history, 10 * kSecond);
  ASSERT_EQ(drawn.lines.at(0).points.size(), 1U);
  EXPECT_EQ(drawn.lines[0].points[0].time, kHour - 10 * kSecond);
  EXPECT_EQ(summarize(history).total, Number(kGiB));
}

TEST(Timeline, ProcessesThatAreProfiledNowAndThenAddUpAtEveryZoom) {
  History history{Kind::kCounter, {0, kDay}};
  for (const int from : {0, 600, 1200})
    history.processes.push_back(process(from, 4 * 3600, 10, 1000, Kind::kCounter, 1800));
  EXPECT_NEAR(*summarize(history).coverage->rate, 300, 1e-9);
  expect_flat(history, 300);
}

TEST(Timeline, AProcessThatIsProfiledNowAndThenLeavesNoDipOrSpikeWhenItIsReplaced) {
  for (const int gap : {10, 600, 2000, 3600}) {
    SCOPED_TRACE(gap);
    History history{Kind::kCounter, {0, kDay}};
    for (const int node : {0, 1, 2}) {
      const int last = (3 + node) * 3600 + 700 * node;
      history.processes.push_back(process(700 * node, last + 1, 10, 1000, Kind::kCounter, 3600));
      history.processes.push_back(process(last + gap, 12 * 3600, 10, 1000, Kind::kCounter, 3600));
    }
    EXPECT_NEAR(*summarize(history).coverage->rate, 300, 1e-9);
    expect_flat(history, 300);
  }
}

TEST(Timeline, AProcessThatIsDownIsADipAndOneThatIsProfiledLessOftenIsNone) {
  History history{Kind::kCounter, {0, kDay}, {process(0, 3600, 10, 1000), process(0, 600, 10, 1000)}};
  std::vector<Reading>& readings = history.processes[1].readings;
  for (const Reading& reading : process(1800, 3600, 10, 1000).readings) readings.push_back(reading);
  EXPECT_EQ(levels(history, 10 * kMinute), (std::vector<double>{200, 100, 100, 200, 200, 200}));
  const std::vector<Reading> sparse = process(900, 1800, 10, 1000, Kind::kCounter, 300).readings;
  readings.insert(readings.begin() + 60, sparse.begin(), sparse.end());
  EXPECT_EQ(levels(history, kMinute), std::vector<double>(60, 200));
}

TEST(Timeline, AnOutageOfEverythingLowersNoRate) {
  History history{Kind::kCounter, {0, kDay}, {process(0, 600, 10, 1000)}};
  for (const Reading& reading : process(40'000, 40'600, 10, 1000).readings)
    history.processes[0].readings.push_back(reading);
  EXPECT_DOUBLE_EQ(*summarize(history).coverage->rate, 100);
  EXPECT_EQ(levels(history, kDay), std::vector<double>{100});
}

TEST(Gaps, AreWhatNoRangeTouches) {
  const std::vector<TimeRange> ranges = {{500, 520}, {100, 110}, {105, 300}, {330, 400}};
  EXPECT_EQ(gaps_in(ranges, {0, 1000}, 60), (std::vector<TimeRange>{{0, 100}, {400, 500}, {520, 1000}}));
  EXPECT_EQ(gaps_in(ranges, {90, 100'000}, 60), (std::vector<TimeRange>{{400, 500}, {520, 100'000}}));
}

TEST(Timeline, SplitsByALabel) {
  History history{Kind::kCounter, {0, kMinute}, {process(0, 60, 10, 10), process(0, 60, 10, 30)}};
  history.processes[1].group = "b";
  const Timeline drawn = timeline(history, kMinute);
  ASSERT_EQ(drawn.lines.size(), 2U);
  EXPECT_EQ(drawn.lines[1].group, "b");
  EXPECT_DOUBLE_EQ(drawn.lines[1].points.at(0).value, 3);
}

TEST(Timeline, TheDefaultStepSuitsTheRangeAndTheProfiles) {
  EXPECT_EQ(default_step({Kind::kCounter, {0, 15 * kMinute}, {process(0, 60, 7, 1)}}), 10 * kSecond);
  EXPECT_EQ(default_step({Kind::kCounter, {0, 7 * kDay}, {process(0, 60, 7, 1)}}), kHour);
  EXPECT_TRUE(timeline({Kind::kGauge, {0, kHour}}, kMinute).lines.empty());
}

}  // namespace
}  // namespace ingle
