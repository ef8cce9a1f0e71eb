// That a stream stops allocating, and that it survives an allocation that fails.
#include <cstdlib>
#include <new>
#include <tuple>

#include "base/gzip.h"
#include "delta/testing/stream_fixture.h"

namespace {

size_t allocations = 0;
size_t failing_allocation = 0;  // As counted in `allocations`.

void* allocate(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (++allocations == failing_allocation || posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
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

INGLE_STREAM_SUITE(DeltaAllocation);

// Calls `handle(prepare(profile))` on profiles whose values grow. Only the first two may make `handle` allocate.
template <class Prepare, class Handle>
void expect_steady_state(Prepare prepare, Handle handle) {
  MadeProfile profile = contention(300);
  for (size_t round = 0; round < 8; ++round) {
    for (size_t i = 0; i < 40 * round; ++i) profile.samples[i].values[1] *= 5;
    const std::string bytes(prepare(encode(profile, {.seed = round, .shuffle_fields = true})));
    const size_t before = allocations;
    handle(bytes);
    EXPECT_EQ(allocations == before, round >= 2) << "round " << round;
  }
}

TEST_P(DeltaAllocation, EndsOnceTheStacksStopGrowing) {
  expect_steady_state([](std::string plain) { return plain; },
                      [&](std::string_view plain) { must(stream.next(plain, scratch)); });
}

#ifndef INGLE_WITHOUT_GZIP  // The cross build has no compression libraries.
TEST_P(DeltaAllocation, EndsWithGzipInAndOutToo) {
  Gzip sender;
  Gzip gzip;
  expect_steady_state([&](std::string_view plain) { return sender.compress(plain); },
                      [&](std::string_view compressed) {
                        gzip.compress(must(stream.next(must(gzip.expand(compressed, 1 << 20)), scratch)).profile);
                      });
}
#endif

// A baseline, growth, falls, a refusal, recovery and a restart. Each needs some memory that those before it did not.
std::vector<std::string> eventful_profiles() {
  MadeProfile fallen = contention(200, 2);
  fallen.samples[0].values[1] = 0;
  fallen.comments = {"one", "two", "three"};
  return {encode(contention(10)),
          encode(contention(200), {.numbering = Numbering::kWide}),
          encode(fallen, {.unused_locations = 50}),
          encode(contention(300)) + "\x13",
          encode(contention(400)),
          encode(contention(5, 1000))};
}

// All that a call gives.
std::tuple<std::string, delta::Outcome, uint64_t> everything(const Result<delta::Step>& step) {
  if (!step) return {step.error().message, {}, 0};
  return {std::string(step->profile), step->outcome, step->clamped_values};
}

// Makes the call with its `nth` allocation failing. Returns false if it needed fewer.
bool runs_out_of_memory(delta::Stream& stream, std::string_view profile, delta::Scratch& scratch, size_t nth) {
  failing_allocation = allocations + nth;
  bool thrown = false;
  try {
    std::ignore = stream.next(profile, scratch);
  } catch (const std::bad_alloc&) {
    thrown = true;
  }
  failing_allocation = 0;
  return thrown;
}

// Fails one allocation for profile `victim`, goes on from profile `resume`, and compares with a stream that was spared.
bool check_failure(delta::Path path, const std::vector<std::string>& profiles, size_t victim, size_t nth,
                   size_t resume) {
  delta::Stream stream({.path = path});
  delta::Stream spared({.path = path});
  delta::Scratch scratch;
  delta::Scratch spared_scratch;
  const auto compare = [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      EXPECT_EQ(everything(stream.next(profiles[i], scratch)), everything(spared.next(profiles[i], spared_scratch)))
          << "profile " << i << ", with allocation " << nth << " of profile " << victim << " failing";
    }
  };
  compare(0, victim);
  if (!runs_out_of_memory(stream, profiles[victim], scratch, nth)) return false;
  compare(resume, profiles.size());
  return true;
}

TEST_P(DeltaAllocation, AnyOneThatFailsCostsOnlyItsProfile) {
  const std::vector<std::string> profiles = eventful_profiles();
  for (size_t victim = 0; victim < profiles.size(); ++victim) {
    for (const size_t resume : {victim, victim + 1}) {  // The caller may try again, or move on.
      size_t nth = 1;
      while (check_failure(GetParam(), profiles, victim, nth, resume)) ++nth;
      EXPECT_GT(nth, 1) << "profile " << victim << " allocates nothing";
    }
  }
}

}  // namespace
}  // namespace ingle::testing
