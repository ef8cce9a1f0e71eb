// Which values are subtracted, and how.
#include "delta/testing/stream_fixture.h"

namespace ingle::testing {
namespace {

using delta::Outcome;

INGLE_STREAM_SUITE(DeltaValues);

MadeProfile heap(std::vector<MadeSample> samples) {
  return {.types = {{"alloc_objects", "count"},
                    {"alloc_space", "bytes"},
                    {"inuse_objects", "count"},
                    {"inuse_space", "bytes"}},
          .samples = std::move(samples)};
}

TEST_P(DeltaValues, TheFirstProfileIsOnlyABaseline) {
  next(totals({{"a", 5}}), {}, /*restarted=*/true);
  EXPECT_EQ(step.outcome, Outcome::kBaseline);
  EXPECT_EQ(step.profile, "");
}

TEST_P(DeltaValues, SubtractsTotalsAndCopiesGauges) {
  next(heap({{stack("a"), {1, 100, 7, 70}}}));
  EXPECT_EQ(next(heap({{stack("a"), {3, 250, 2, 20}}})), (Samples{{"a", {2, 150, 2, 20}}}));
  EXPECT_EQ(step.outcome, Outcome::kDelta);
  EXPECT_EQ(step.clamped_values, 0);
}

TEST_P(DeltaValues, MatchesColumnsByTypeAndUnitInAnyNumber) {
  MadeProfile profile = {.types = {{"delay", "seconds"},
                                   {"delay", "nanoseconds"},
                                   {"cpu", "nanoseconds"},
                                   {"alloc_space", "bytes"},
                                   {"contentions", "count"}}};
  profile.samples = {{stack("a"), {1, 1, 1, 1, 1}}};
  next(profile);
  profile.samples = {{stack("a"), {5, 5, 5, 5, 5}}};
  EXPECT_EQ(next(profile), (Samples{{"a", {5, 4, 5, 4, 4}}}));
}

TEST_P(DeltaValues, TheCallerChoosesTheCumulativeTypes) {
  stream = delta::Stream({.cumulative = {{"calls", "count"}}, .path = GetParam()});
  MadeProfile profile = {.types = {{"delay", "nanoseconds"}, {"calls", "count"}}, .samples = {{stack("a"), {2, 2}}}};
  next(profile);
  profile.samples[0].values = {7, 7};
  EXPECT_EQ(next(profile), (Samples{{"a", {7, 5}}}));
}

TEST_P(DeltaValues, AProfileOfGaugesPassesThroughAndNeverRestarts) {
  next({.types = {{"goroutine", "count"}}, .samples = {{stack("a"), {9}}}});
  EXPECT_EQ(next({.types = {{"goroutine", "count"}}, .samples = {{stack("b"), {-2}}}}), (Samples{{"b", {-2}}}));
  EXPECT_EQ(step.outcome, Outcome::kDelta);
}

TEST_P(DeltaValues, AddsUpDuplicatesBeforeSubtracting) {
  next(heap({{stack("a"), {10, 10, 1, 1}}, {stack("a"), {1, 1, 1, 1}}}));
  EXPECT_EQ(next(heap({{stack("a"), {2, 2, 1, 2}}, {stack("b"), {1, 1, 0, 0}}, {stack("a"), {12, 13, 3, 4}}})),
            (Samples{{"a", {3, 4, 4, 6}}, {"b", {1, 1, 0, 0}}}));
}

TEST_P(DeltaValues, ASampleIsFoundThoughARepeatHasTakenItsOldPlace) {
  next(heap({{stack("x"), {1, 1, 0, 0}}, {stack("a"), {10, 10, 0, 0}}}));
  EXPECT_EQ(next(heap({{stack("a"), {2, 3, 0, 0}}, {stack("x"), {1, 1, 0, 0}}, {stack("a"), {10, 10, 0, 0}}})),
            (Samples{{"a", {2, 3, 0, 0}}}));
}

TEST_P(DeltaValues, DropsASampleOnlyIfEveryValueIsZero) {
  const MadeProfile profile =
      heap({{stack("freed"), {5, 5, 0, 0}}, {stack("live"), {5, 5, 0, 8}}, {stack("unpublished"), {0, 0, 0, 0}}});
  next(profile);
  EXPECT_EQ(next(profile), (Samples{{"live", {0, 0, 0, 8}}}));
}

TEST_P(DeltaValues, AProfileMayHaveNoSamples) {
  next(totals({}));
  EXPECT_EQ(next(totals({})), Samples{});
  EXPECT_EQ(written.sample_types.size(), 1);
  EXPECT_EQ(next(totals({{"new", 4}})), (Samples{{"new", {4}}}));
}

TEST_P(DeltaValues, IsExactForValuesOfEverySize) {
  MadeProfile profile = heap({{stack("a"), {0, 0, 0, 0}}});
  next(profile);
  for (int bits = 0; bits < 63; ++bits) {
    const int64_t power = int64_t{1} << bits;
    profile.samples[0].values = {(power - 1) * 2 + 1, bits + 1, power - 1, bits % 2 == 0 ? -power : power};
    const std::vector<int64_t> gauges = profile.samples[0].values;
    EXPECT_EQ(next(profile), (Samples{{"a", {power, 1, gauges[2], gauges[3]}}}));
  }
}

TEST_P(DeltaValues, RefusesDuplicatesWhoseSumOverflows) {
  next(totals({{"a", 1}}));
  const MadeProfile overflowing = {.samples = {{stack("a"), {INT64_MAX}}, {stack("a"), {1}}}};
  EXPECT_TRUE(fails_with(stream.next(encode(overflowing), scratch), "add up to over 64 bits"));
  EXPECT_EQ(next(totals({{"a", INT64_MAX}})), (Samples{{"a", {INT64_MAX - 1}}}));
}

TEST_P(DeltaValues, ANegativeTotalCountsAsZero) {
  next(totals({{"a", INT64_MIN}}));
  EXPECT_EQ(next(totals({{"a", 3}, {"b", -4}})), (Samples{{"a", {3}}}));
  EXPECT_EQ(step.clamped_values, 1);
}

}  // namespace
}  // namespace ingle::testing
