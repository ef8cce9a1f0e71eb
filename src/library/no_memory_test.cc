// Lets memory run out at each allocation in turn.
#include <libdeflate.h>
#include <ingle/delta.hpp>

#include <cstdlib>
#include <new>
#include <set>

#include "base/gzip.h"
#include "delta/testing/stream_fixture.h"

namespace {

size_t allocations_left = SIZE_MAX;

void* try_allocate(size_t size) { return allocations_left == 0 ? nullptr : (--allocations_left, std::malloc(size)); }

void* allocate(size_t size) {
  if (void* memory = try_allocate(size)) return memory;
  throw std::bad_alloc();
}

}  // namespace

// Not inlined, or g++ takes free() for the wrong way to undo new.
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t) noexcept { operator delete(memory); }
void* operator new(size_t size) { return allocate(size); }
void* operator new[](size_t size) { return allocate(size); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return try_allocate(size); }
void* operator new[](size_t size, const std::nothrow_t&) noexcept { return try_allocate(size); }

namespace ingle::testing {
namespace {

using ingle_delta::Status;
using ingle_delta::Stream;

template <class Action>
auto with_allocations(size_t count, Action action) {
  libdeflate_set_memory_allocator(try_allocate, std::free);
  allocations_left = count;
  auto result = action();
  allocations_left = SIZE_MAX;
  return result;
}

// The first `samples` of an endless list, each with this total.
std::string gzipped_totals(int samples, int64_t total) {
  std::map<std::string, int64_t> values;
  for (int i = 0; i < samples; ++i) values["f" + std::to_string(i)] = total;
  return std::string(Gzip().compress(encode(totals(values))));
}

int64_t sum_of(std::string_view gzipped) {
  int64_t sum = 0;
  for (const int64_t value : must(pprof::parse(must(Gzip().expand(gzipped, 1 << 20)))).values) sum += value;
  return sum;
}

TEST(LibraryWithoutMemory, MakesNoHandle) {
  EXPECT_FALSE(with_allocations(0, [] { return ingle_delta::Workspace(); }));
  size_t needed = 0;
  while (!with_allocations(needed, [] { return Stream({{"a long name of a sample type", "count"}}); })) ++needed;
  EXPECT_GE(needed, 3);
}

TEST(LibraryWithoutMemory, KeepsTheStreamOrSaysThatTheDeltaIsLost) {
  const std::string first = gzipped_totals(10, 1);
  const std::string second = gzipped_totals(200, 2);
  const std::string third = gzipped_totals(200, 3);
  std::set<Status> seen;
  for (size_t allowed = 0; !seen.contains(Status::kChange); ++allowed) {
    Stream stream;
    ingle_delta::Workspace workspace;
    ASSERT_TRUE(stream.set_gzip(true) && stream.next(first).ok());
    const ingle_delta::Step step = with_allocations(allowed, [&] { return stream.next(second, workspace); });
    seen.insert(step.status);
    ASSERT_TRUE(step.ok() || (step.error.starts_with("out of memory") && step.delta.empty())) << step.error;
    const int64_t baseline = step.status == Status::kNoMemory ? 10 : 400;
    ASSERT_EQ(sum_of(stream.next(third, workspace).delta), 600 - baseline) << "after " << allowed << " allocations";
  }
  EXPECT_EQ(seen, (std::set{Status::kNoMemory, Status::kLost, Status::kChange}));
}

TEST(LibraryWithoutMemory, NeedsNoneInSteadyState) {
  Stream stream;
  ASSERT_TRUE(stream.set_gzip(true) && stream.next(gzipped_totals(200, 1)).ok());
  ASSERT_TRUE(stream.next(gzipped_totals(200, 2)).ok());
  const std::string profile = gzipped_totals(200, 5);
  EXPECT_EQ(sum_of(with_allocations(0, [&] { return stream.next(profile); }).delta), 600);
}

}  // namespace
}  // namespace ingle::testing
