#include "formats/jemalloc.h"

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::data_file;
using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stacks_of;

constexpr size_t kAllocSpace = 1;
constexpr size_t kInuseSpace = 3;

Profile read(std::string_view file) { return must(read_profile(file, {})); }

int64_t self_of(const Profile& profile, size_t column, const std::string& function) {
  int64_t self = 0;
  for (const auto& [stack, value] : stacks_of(profile, column)) {
    if (stack.ends_with(";" + function + " thread=shop")) self += value;
  }
  return self;
}

TEST(Jemalloc, HasTheValuesOfJeprof) {
  const Profile profile = read(data_file("jemalloc/shop.heap"));
  EXPECT_EQ(profile.columns.at(kInuseSpace).total(), Number(9'180'845));
  EXPECT_EQ(profile.columns.at(kAllocSpace).total(), Number(27'547'771));
  EXPECT_EQ(self_of(profile, kInuseSpace, "shop+0x11b4"), 9'004'128);
  EXPECT_EQ(profile.warnings, std::vector<std::string>());
}

TEST(Jemalloc, RawSymbolsNameTheFrames) {
  const Profile profile = read(data_file("jemalloc/shop.raw"));
  EXPECT_EQ(self_of(profile, kInuseSpace, "keep"), 9'004'128);
  EXPECT_EQ(profile.warnings, std::vector<std::string>());
}

TEST(Jemalloc, SymbolsMayBeLongerThanWhatDetectionSees) {
  std::string file =
      "--- symbol\nbinary=shop\n0x11 prof_backtrace\n0x20 main<0000000000001226>--It::operator----next\n";
  for (int i = 0; i < 30'000; ++i) file += "0x9000 unused\n";
  file += "---\n--- heap\nheap_v2/1\n t*: 1: 8 [0: 0]\n@ 0x11 0x21\n t*: 1: 8 [0: 0]\n";
  EXPECT_EQ(stacks_of(read(file), kInuseSpace), (Stacks{{"main;It::operator--;next", 8}}));
}

TEST(Jemalloc, SplitsAStackByThreadOnlyIfTheSharesAddUp) {
  const Profile profile = read(
      "heap_v2/1\n t*: 9: 99 [0: 0]\n t0: 9: 99 [0: 0] main loop\n"
      "@ 0x11\n t*: 3: 30 [0: 0]\n t0: 1: 10 [0: 0]\n t7: 2: 20 [0: 0]\n"
      "@ 0x21\n t*: 3: 30 [0: 0]\n t0: 1: 10 [0: 0]\n");
  EXPECT_EQ(stacks_of(profile, kInuseSpace),
            (Stacks{{"0x10 thread=main loop", 10}, {"0x10 thread=t7", 20}, {"0x20", 30}}));
}

TEST(Jemalloc, KeepsAStackThatIsAllTheAllocators) {
  const Profile profile = read(
      "heap_v2/1\n t*: 1: 8 [0: 0]\n@ 0x111 0x121\n t*: 1: 8 [0: 0]\n\n"
      "MAPPED_LIBRARIES:\n100-200 r-xp 0 08:01 1 /lib/libjemalloc.so.2\n");
  EXPECT_EQ(stacks_of(profile, kInuseSpace), (Stacks{{"libjemalloc.so.2+0x20;libjemalloc.so.2+0x10", 8}}));
}

TEST(Jemalloc, RefusesADumpThatStopsBeforeCounts) {
  EXPECT_TRUE(fails_with(read_profile("heap_v2/524288\n", {}), "as jemalloc: line 1"));
  EXPECT_TRUE(fails_with(read_profile("heap_v2/1\n t*: 1: 8 [0: 0]\n@ 0x11\n t*: 1: 8 [", {}), "cut off"));
}

}  // namespace
}  // namespace ingle
