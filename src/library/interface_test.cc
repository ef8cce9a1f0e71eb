// What the interface adds to src/delta. Most of it is reached through the C++ header, which calls the C functions.
#include <sys/mman.h>
#include <unistd.h>
#include <ingle/delta.hpp>

#include <cstring>

#include "base/gzip.h"
#include "delta/testing/stream_fixture.h"

namespace ingle::testing {
namespace {

using ingle_delta::Status;
using ingle_delta::Stream;
using Values = std::vector<int64_t>;

std::string one_total(int64_t value) { return encode(totals({{"a", value}})); }
std::string compressed(std::string_view bytes) { return std::string(Gzip().compress(bytes)); }
Values values_of(std::string_view pprof) { return must(pprof::parse(pprof)).values; }

TEST(Library, GivesABaselineAndThenChanges) {
  Stream stream;
  const ingle_delta::Step first = stream.next(one_total(5));
  EXPECT_EQ(first.status, Status::kBaseline);
  EXPECT_EQ(first.delta.data(), nullptr);
  const ingle_delta::Step second = stream.next(one_total(8));
  EXPECT_EQ(second.status, Status::kChange);
  EXPECT_EQ(values_of(second.delta), Values{3});
  EXPECT_EQ(stream.profiles(), 2);
}

TEST(Library, SubtractsOnlyTheChosenTypes) {
  const auto delta_with = [](Stream stream) {
    MadeProfile profile = {.types = {{"delay", "nanoseconds"}, {"rows", "count"}}, .samples = {{stack("a"), {1, 10}}}};
    EXPECT_TRUE(stream.next(encode(profile)).ok());
    profile.samples[0].values = {3, 30};
    return values_of(stream.next(encode(profile)).delta);
  };
  const ingle_delta::SampleType rows = {"rows", "count"};
  EXPECT_EQ(delta_with(Stream()), (Values{2, 30}));
  EXPECT_EQ(delta_with(Stream({rows})), (Values{3, 20}));
  EXPECT_EQ(delta_with(Stream(&rows, 0)), (Values{3, 30}));
}

TEST(Library, ARestartSignalWaitsForAnAcceptedProfile) {
  Stream stream;
  ASSERT_TRUE(stream.next(one_total(5)).ok());
  stream.restart();
  EXPECT_EQ(stream.next("damaged").status, Status::kBadProfile);
  const ingle_delta::Step step = stream.next(one_total(8));
  EXPECT_EQ(step.status, Status::kRestart);
  EXPECT_EQ(values_of(step.delta), Values{8});
  EXPECT_EQ(stream.next(one_total(9)).status, Status::kChange);
  EXPECT_EQ(stream.restarts(), 1);
}

TEST(Library, CountsClampedValuesAndState) {
  Stream stream;
  const uint64_t empty = stream.state_bytes();
  for (const int64_t value : {100, 90, 80}) ASSERT_TRUE(stream.next(encode(totals_among_others({{"a", value}}))).ok());
  EXPECT_EQ(stream.clamped_values(), 2);
  EXPECT_EQ(stream.restarts(), 0);
  EXPECT_GT(stream.state_bytes(), empty + 100 * 24);
  EXPECT_EQ(ingle_delta_counter(stream.get(), 99), 0);
}

TEST(Library, ReadsAndWritesGzip) {
  Stream stream;
  ASSERT_TRUE(stream.next(compressed(one_total(5))).ok());
  const std::string second = one_total(8);
  EXPECT_EQ(values_of(stream.next(compressed(second.substr(0, 9)) + compressed(second.substr(9))).delta), Values{3});
  ASSERT_TRUE(stream.set_gzip(true));
  const std::string_view delta = stream.next(one_total(12)).delta;
  ASSERT_TRUE(is_gzip(delta));
  EXPECT_EQ(values_of(must(Gzip().expand(delta, 1000))), Values{4});
}

TEST(Library, TheLimitIsExactAndABombLeavesNothingBehind) {
  const std::string plain = encode({.comments = {std::string(1 << 20, 'x')}});
  for (const std::string& input : {plain, compressed(plain)}) {
    Stream stream;
    ASSERT_TRUE(stream.set_max_profile_bytes(plain.size() - 1));
    const ingle_delta::Step refused = stream.next(input);
    EXPECT_EQ(refused.status, Status::kTooLarge);
    EXPECT_EQ(refused.error, "the profile is over the limit of " + std::to_string(plain.size() - 1) + " bytes");
    EXPECT_LT(stream.workspace_bytes(), plain.size() / 4);
    ASSERT_TRUE(stream.set_max_profile_bytes(plain.size()));
    EXPECT_EQ(stream.next(input).status, Status::kBaseline);
  }
}

TEST(Library, AnErrorHasItsTextAndCostsOnlyItsProfile) {
  Stream stream;
  ASSERT_TRUE(stream.next(one_total(5)).ok());
  EXPECT_EQ(stream.next({}).error, "the profile is empty");
  EXPECT_TRUE(stream.next(one_total(6).substr(0, 9)).error.starts_with("at byte "));
  EXPECT_EQ(stream.next(compressed(one_total(7)).substr(0, 30)).error,
            "at byte 0: the gzip member that starts here is damaged or cut off");
  const ingle_delta::Step step = stream.next(one_total(8));
  EXPECT_EQ(values_of(step.delta), Values{3});
  EXPECT_EQ(step.error, "");
}

TEST(Library, StreamsShareAWorkspaceAndOutliveIt) {
  Stream first;
  Stream second;
  {
    ingle_delta::Workspace workspace;
    ASSERT_TRUE(first.next(one_total(1), workspace).ok());
    ASSERT_TRUE(second.next(one_total(10), workspace).ok());
    const std::string_view delta = first.next(one_total(3), workspace).delta;
    EXPECT_EQ(second.next(delta, workspace).status, Status::kBadArgument);
    EXPECT_EQ(values_of(delta), Values{2});
    EXPECT_GT(workspace.bytes(), 0);
    EXPECT_EQ(first.workspace_bytes(), 0);
  }
  EXPECT_EQ(values_of(second.next(one_total(30)).delta), Values{20});
  EXPECT_GT(second.workspace_bytes(), 0);
}

TEST(Library, RefusesWrongArguments) {
  Stream stream;
  EXPECT_FALSE(stream.set_max_profile_bytes(0));
  EXPECT_FALSE(stream.set_max_profile_bytes(delta::kMaxProfileBytes + 1));
  EXPECT_EQ(ingle_delta_set_option(stream.get(), INGLE_DELTA_OPTION_GZIP, 2), INGLE_DELTA_ERROR_ARGUMENT);
  EXPECT_EQ(ingle_delta_set_option(stream.get(), 99, 1), INGLE_DELTA_ERROR_ARGUMENT);
  EXPECT_STREQ(ingle_delta_error(stream.get()), "this version of libingle-delta has no such option");
  const void* delta = "";
  size_t size = 1;
  EXPECT_EQ(ingle_delta_next(stream.get(), nullptr, nullptr, 1, &delta, &size), INGLE_DELTA_ERROR_ARGUMENT);
  EXPECT_TRUE(delta == nullptr && size == 0);
  EXPECT_EQ(ingle_delta_next(stream.get(), nullptr, "x", 1, nullptr, nullptr), INGLE_DELTA_ERROR_ARGUMENT);
}

TEST(Library, AStreamThatCouldNotBeMadeFailsHarmlessly) {
  const ingle_delta::SampleType no_unit = {"rows", nullptr};
  EXPECT_FALSE(Stream(nullptr, 1));
  Stream stream(&no_unit, 1);
  ASSERT_FALSE(stream);
  stream.restart();
  EXPECT_FALSE(stream.set_gzip(true));
  EXPECT_EQ(stream.next(one_total(1)).error, "the stream is null");
  EXPECT_EQ(stream.state_bytes(), 0);
}

// Each prefix lies once at the start of a page and once at its end, between pages that cannot be read.
TEST(Library, ReadsNothingOutsideTheProfile) {
  const size_t page = sysconf(_SC_PAGESIZE);
  void* pages = mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  char* open = static_cast<char*>(pages) + page;
  ASSERT_EQ(mprotect(open, page, PROT_READ | PROT_WRITE), 0);
  const MadeProfile profile = {.samples = {{stack("a b c d e f"), {300}, {{"key", "text"}}}, {stack("g"), {1}}}};
  Stream stream;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    const std::string plain = encode(profile, {.seed = seed, .shuffle_fields = true, .vary_packing = seed % 2 == 0});
    const std::string input = seed % 5 == 0 ? compressed(plain) : plain;
    for (size_t size = 0; size <= input.size(); ++size) {
      for (char* start : {open, open + page - size}) {
        std::memcpy(start, input.data(), size);
        stream.restart();
        const ingle_delta::Step step = stream.next({start, size});
        ASSERT_TRUE(step.ok() || (size < input.size() && step.status == Status::kBadProfile)) << step.error;
      }
    }
  }
  munmap(pages, 3 * page);
}

}  // namespace
}  // namespace ingle::testing
