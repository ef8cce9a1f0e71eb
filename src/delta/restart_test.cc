// Times, restarts, new baselines, and totals that fall.
#include "delta/testing/stream_fixture.h"

namespace ingle::testing {
namespace {

using delta::Outcome;

INGLE_STREAM_SUITE(DeltaRestart);

// `count` samples of `value` each, and one that is `last`.
MadeProfile many(int count, int64_t value, int64_t last) {
  std::map<std::string, int64_t> values = {{"last", last}};
  for (int i = 0; i < count; ++i) values["f" + std::to_string(i)] = value;
  return totals(values);
}

TEST_P(DeltaRestart, TheDurationIsTheTimeBetweenProfilesAndNeverNegative) {
  struct Case {
    int64_t time_before, duration_before, time, duration, expected;
  };
  for (const Case& it :
       {Case{100, 0, 160, 0, 60}, Case{100, 9, 160, 9, 60}, Case{160, 0, 100, 5, 0}, Case{100, 10, 100, 25, 15},
        Case{0, 10, 0, 25, 15}, Case{100, 25, 100, 10, 0}, Case{0, 0, 160, 5, 0}, Case{160, 0, 0, 5, 0},
        Case{INT64_MIN, 0, INT64_MAX, 0, 0}, Case{5, INT64_MIN, 5, INT64_MAX, 0}}) {
    next({.time = it.time_before, .duration = it.duration_before});
    next({.time = it.time, .duration = it.duration});
    EXPECT_EQ(written.time_nanos, it.time);
    EXPECT_EQ(written.duration_nanos, it.expected) << "from " << it.time_before << " to " << it.time;
  }
}

TEST_P(DeltaRestart, ASignalledRestartGivesTheWholeProfile) {
  next({.samples = {{stack("a"), {5}}}, .time = 100});
  EXPECT_EQ(next({.samples = {{stack("a"), {7}}}, .time = 130}, {}, /*restarted=*/true), (Samples{{"a", {7}}}));
  EXPECT_EQ(step.outcome, Outcome::kRestart);
  EXPECT_EQ(written.duration_nanos, 30);
  EXPECT_EQ(next(totals({{"a", 8}})), (Samples{{"a", {1}}}));
}

TEST_P(DeltaRestart, AnotherMainBinaryIsARestart) {
  const auto outcome_with = [&](const char* main_id, const char* library_id) {
    next({.mappings = {{.build_id = main_id}, {.build_id = library_id}}});
    return step.outcome;
  };
  outcome_with("1", "1");
  EXPECT_EQ(outcome_with("1", "2"), Outcome::kDelta);
  EXPECT_EQ(outcome_with("2", "2"), Outcome::kRestart);
  EXPECT_EQ(outcome_with("", "2"), Outcome::kDelta);
}

TEST_P(DeltaRestart, AFallOfOverOnePercentIsARestartEvenIfTheTotalGrew) {
  next(totals({{"a", 9000}, {"b", 1000}}));
  EXPECT_EQ(next(totals({{"a", 9100}, {"b", 900}})), (Samples{{"a", {100}}}));
  EXPECT_EQ(step.clamped_values, 1);
  EXPECT_EQ(next(totals({{"a", 50000}, {"b", 799}})), (Samples{{"a", {50000}}, {"b", {799}}}));
  EXPECT_EQ(step.outcome, Outcome::kRestart);
  EXPECT_EQ(step.clamped_values, 0);
  EXPECT_EQ(next(totals({{"a", 50000}, {"b", 800}})), (Samples{{"b", {1}}}));
}

TEST_P(DeltaRestart, AFallIsJudgedInEachColumnAndWithoutOverflow) {
  MadeProfile profile = {
      .types = {{"contentions", "count"}, {"delay", "nanoseconds"}},
      .samples = {{stack("a"), {INT64_MAX, 10}}, {stack("b"), {INT64_MAX, 10}}, {stack("c"), {9, 10}}}};
  next(profile);
  profile.samples[2].values = {1, 10};
  next(profile);
  EXPECT_EQ(step.outcome, Outcome::kDelta);
  profile.samples[2].values = {1, 9};
  next(profile);
  EXPECT_EQ(step.outcome, Outcome::kRestart);
}

TEST_P(DeltaRestart, LosingOverFivePercentOfTheSamplesIsARestart) {
  next(many(99, 1, 1000000));
  next(many(94, 1, 1000000));
  EXPECT_EQ(step.outcome, Outcome::kDelta);
  EXPECT_EQ(step.clamped_values, 5);
  next(many(99, 1, 1000000));
  next(many(93, 1, 1000000));
  EXPECT_EQ(step.outcome, Outcome::kRestart);
}

TEST_P(DeltaRestart, ZeroSamplesMayComeAndGo) {
  next(many(50, 0, 5));
  EXPECT_EQ(next(many(0, 0, 6)), (Samples{{"last", {1}}}));
  EXPECT_EQ(step.clamped_values, 0);
}

TEST_P(DeltaRestart, ATotalThatDipsIsNotCountedTwice) {
  next(totals_among_others({{"a", 100}}));
  EXPECT_EQ(next(totals_among_others({{"a", 90}})), Samples{});
  for (uint64_t i = 0; i < delta::kRememberedProfiles + 2; ++i)
    EXPECT_EQ(next(totals_among_others({{"a", 95}})), Samples{});
  EXPECT_EQ(step.clamped_values, 0);
  EXPECT_EQ(next(totals_among_others({{"a", 103}})), (Samples{{"a", {3}}}));
}

TEST_P(DeltaRestart, AMissingSampleIsRememberedForAWhile) {
  const std::string without = encode(totals_among_others({}));
  next(totals_among_others({{"a", 100}}));
  for (uint64_t i = 0; i < delta::kRememberedProfiles; ++i) next_bytes(without);
  EXPECT_EQ(next(totals_among_others({{"a", 101}})), (Samples{{"a", {1}}}));
  for (uint64_t i = 0; i <= delta::kRememberedProfiles; ++i) next_bytes(without);
  EXPECT_EQ(next(totals_among_others({{"a", 102}})), (Samples{{"a", {102}}}));
}

TEST_P(DeltaRestart, SmallFallsDoNotAddUpToARestart) {
  for (int64_t value = 5000; value > 0; value -= 500) {
    next(totals_among_others({{"a", value}}));
    EXPECT_NE(step.outcome, Outcome::kRestart);
  }
}

TEST_P(DeltaRestart, AnotherPeriodOrOtherTypesStartANewBaseline) {
  MadeProfile profile = {.types = {{"contentions", "count"}, {"delay", "nanoseconds"}},
                         .samples = {{stack("a"), {900, 900}}}};
  const auto expect_baseline = [&] {
    profile.samples[0].values[0] -= 100;
    next(profile);
    EXPECT_EQ(step.outcome, Outcome::kBaseline);
    profile.samples[0].values[0] += 1;
    EXPECT_EQ(next(profile), (Samples{{"a", {1, 0}}}));
  };
  expect_baseline();
  profile.period = 2;
  expect_baseline();
  profile.period_type.unit = "other";
  expect_baseline();
  std::swap(profile.types[0], profile.types[1]);
  expect_baseline();
  profile.types[1] = {"alloc_space", "bytes"};
  expect_baseline();
}

TEST_P(DeltaRestart, ARestartMayChangeThePeriod) {
  next(totals({{"a", 5}}));
  EXPECT_EQ(next({.samples = {{stack("a"), {6}}}, .period = 2}, {}, /*restarted=*/true), (Samples{{"a", {6}}}));
}

}  // namespace
}  // namespace ingle::testing
