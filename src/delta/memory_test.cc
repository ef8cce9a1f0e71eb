// How much a stream keeps, and that it stops allocating.
#include <cstdlib>
#include <new>

#include "base/cpu.h"
#include "base/gzip.h"
#include "delta/testing/stream_fixture.h"

namespace {

size_t allocations = 0;

void* allocate(size_t size, size_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

// Each form is replaced, because AddressSanitizer brings its own and does not build one from another.
// NOLINTBEGIN(bugprone-macro-parentheses): `brackets` is not an expression.
#define INGLE_COUNT_ALLOCATIONS(brackets)                                                                           \
  void* operator new brackets(size_t size) { return allocate(size, alignof(std::max_align_t)); }                    \
  void* operator new brackets(size_t size, std::align_val_t to) { return allocate(size, static_cast<size_t>(to)); } \
  void* operator new brackets(size_t size, const std::nothrow_t&) noexcept {                                        \
    return ++allocations, std::malloc(size);                                                                        \
  }                                                                                                                 \
  void operator delete brackets(void* memory) noexcept { std::free(memory); }                                       \
  void operator delete brackets(void* memory, size_t) noexcept { std::free(memory); }                               \
  void operator delete brackets(void* memory, std::align_val_t) noexcept { std::free(memory); }                     \
  void operator delete brackets(void* memory, size_t, std::align_val_t) noexcept { std::free(memory); }
// NOLINTEND(bugprone-macro-parentheses)
INGLE_COUNT_ALLOCATIONS()
INGLE_COUNT_ALLOCATIONS([])

namespace ingle::testing {
namespace {

INGLE_STREAM_SUITE(DeltaMemory);

MadeProfile contention(int samples, int first = 0) {
  MadeProfile profile = {.types = {{"contentions", "count"}, {"delay", "nanoseconds"}}};
  const std::vector<MadeLocation> frames = stack("lock handle main");
  for (int i = first; i < first + samples; ++i) profile.samples.push_back({frames, {1, 1}, {{"lock", "", i + 1}}});
  return profile;
}

TEST_P(DeltaMemory, AllocatesNothingOnceTheStacksStopGrowing) {
  MadeProfile profile = contention(300);
  Gzip sender;
  Gzip gzip;
  for (size_t round = 0; round < 8; ++round) {
    for (size_t i = 0; i < 40 * round; ++i) profile.samples[i].values[1] *= 5;
    const std::string_view compressed = sender.compress(encode(profile, {.seed = round, .shuffle_fields = true}));
    const size_t before = allocations;
    gzip.compress(must(stream.next(must(gzip.expand(compressed, 1 << 20)), scratch)).profile);
    EXPECT_EQ(allocations == before, round >= 2) << "round " << round;
  }
}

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
  EXPECT_EQ(delta::best_path_name(), cpu_has_avx2() ? "avx2" : "portable");
}

}  // namespace
}  // namespace ingle::testing
