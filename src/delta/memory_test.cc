// How much a stream keeps.
#include "base/cpu.h"
#include "delta/testing/stream_fixture.h"

namespace ingle::testing {
namespace {

INGLE_STREAM_SUITE(DeltaMemory);

TEST_P(DeltaMemory, KeepsUnderFortyBytesASampleAndGivesThemBack) {
  next(contention(2000));
  EXPECT_GT(stream.state_bytes(), 2000 * 32);
  EXPECT_LT(stream.state_bytes(), 2000 * 40);
  next(contention(10));
  EXPECT_LT(stream.state_bytes(), 2000);
}

TEST_P(DeltaMemory, ForgetsStacksThatStayAway) {
  for (int round = 0; round < 150; ++round) {
    next(contention(100, round));
    ASSERT_NE(step.outcome, delta::Outcome::kRestart);
    ASSERT_LT(stream.state_bytes(), (100 + delta::kRememberedProfiles) * 40 + 1000);
  }
}

TEST_P(DeltaMemory, StreamsShareAScratchAndCanBeMoved) {
  delta::Stream other;
  next(totals({{"a", 1}}));
  must(other.next(encode(contention(50)), scratch));
  delta::Stream moved = std::move(stream);
  stream = std::move(moved);
  EXPECT_EQ(next(totals({{"a", 3}})), (Samples{{"a", {2}}}));
}

TEST(DeltaPaths, TheBestIsTheVectorPathWhereItCanRun) {
#if defined(__aarch64__)
  EXPECT_EQ(delta::best_path_name(), "neon");
#else
  EXPECT_EQ(delta::best_path_name(), cpu_has_avx2() ? "avx2" : "portable");
#endif
}

}  // namespace
}  // namespace ingle::testing
