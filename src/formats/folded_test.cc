#include "formats/folded.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "profile/testing/stacks.h"

namespace ingle::testing {
namespace {

using Warnings = std::vector<std::string>;

Profile read(std::string_view text) { return must(read_profile(text, {})); }

std::string repeated(std::string_view text, size_t times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

TEST(Folded, ReadsPySpy) {
  const Profile profile = read(data_file("folded/py-spy.txt"));
  ASSERT_EQ(profile.columns.size(), 1U);
  EXPECT_EQ(profile.columns[0].type, (SampleType{"samples", "count"}));
  const Stacks stacks = stacks_of(profile);
  EXPECT_EQ(stacks.size(), 5U);
  EXPECT_EQ(stacks.at("thread (28626)"), 1);
  EXPECT_EQ(stacks.at("thread (28626);<module> (shop.py:7);größe (shop.py:3)"), 15);
  EXPECT_EQ(profile.warnings, Warnings{});
}

TEST(Folded, AddsEqualStacksAndKeepsTheirSpelling) {
  EXPECT_EQ(stacks_of(read("a;bc 1\na;b 2\na;b;c_[k] 3\r\n\n  a;b\t 4 \na 5\n_ZN1a1bEv 6")),
            (Stacks{{"a;bc", 1}, {"a;b", 6}, {"a;b;c_[k]", 3}, {"a", 5}, {"_ZN1a1bEv", 6}}));
}

TEST(Folded, ReadsJoinedFilesAndControlCharacters) {
  using namespace std::string_literals;
  EXPECT_EQ(stacks_of(read("\uFEFFx;y 1\n\uFEFFx;y 2\n")), (Stacks{{"x;y", 3}}));
  EXPECT_EQ(stacks_of(read("main;x\0y 1\n"s)), (Stacks{{"main;x\0y"s, 1}}));
}

TEST(Folded, KeepsUnnamedFramesAndEmptyStacks) {
  EXPECT_EQ(stacks_of(read("a;;b 1\na; 2\n 3\n")), (Stacks{{"a;[unknown];b", 1}, {"a;[unknown]", 2}, {"", 3}}));
}

TEST(Folded, CountsAreExactOrFractional) {
  EXPECT_EQ(stacks_of(read("a;b 9007199254740993\na;c -2\na;d 1e3\n")),
            (Stacks{{"a;b", 9007199254740993}, {"a;c", -2}, {"a;d", 1000}}));
  EXPECT_EQ(read("a;b 0.25\na;c 2\na;b .5\n").columns[0].values, Values(std::vector{0.75, 2.0}));
  EXPECT_EQ(stacks_of(read("a;b 1\na;c nan\na;d inf\na;e 1e999\n")), (Stacks{{"a;b", 1}}));
}

TEST(Folded, TwoCountsAreDecidedForTheWholeFile) {
  const Profile two = read("Total: 7\nmain;f 1 2\nworker 12 3 4\nDone with part 3\n");
  ASSERT_EQ(two.columns.size(), 2U);
  EXPECT_EQ(two.columns[0].type.name, "before");
  EXPECT_EQ(stacks_of(two, 0), (Stacks{{"main;f", 1}, {"worker 12", 3}}));
  EXPECT_EQ(stacks_of(two, 1), (Stacks{{"main;f", 2}, {"worker 12", 4}}));
  EXPECT_EQ(stacks_of(read(repeated("pool;worker 12 1\n", 9000) + "pool;idle 2\n")),
            (Stacks{{"pool;worker 12", 9000}, {"pool;idle", 2}}));
}

TEST(Folded, ACutOffLineDoesNotUndoTwoCounts) {
  const Profile profile = read(repeated("a;b 1 2\n", 20) + "a;c 1");
  EXPECT_EQ(profile.columns.size(), 2U);
  EXPECT_EQ(profile.warnings.at(1), "skipped line 21: \"a;c 1\"");
}

TEST(Folded, AnUnfinishedLineWithNoCountIsSaidToBeCutOff) {
  EXPECT_TRUE(read("a;b 1\na;").warnings.at(0).starts_with("the text seems cut off in line 2;"));
  EXPECT_EQ(read("a;b 1\na;\n").warnings.size(), 1U);
  EXPECT_EQ(read("a;b 1\na;c 2").warnings, Warnings{});
}

TEST(Folded, LogLinesAndExitCodesAreNoStacks) {
  for (const std::string message : {"command terminated with exit code 137", "exit status 1", "[INFO] samples 30",
                                    "2024/05/01 12:00:31 wrote 30", "2024-05-01T12:00:31Z pid 7", "Warning: lost 3"}) {
    const Profile profile = read(fmt::format("a;b 1\n{0}\na;c 2\n{0}\n", message));
    EXPECT_EQ(stacks_of(profile), (Stacks{{"a;b", 1}, {"a;c", 2}})) << message;
    EXPECT_EQ(profile.warnings.size(), 1U) << message;
  }
  EXPECT_EQ(stacks_of(read("a;exit code 1\n[info];b 2\nerror::new 3\n2024-05-01 4\n")).size(), 4U);
}

TEST(Folded, BannersAndCommentsAreSkippedAndCounted) {
  const Profile profile = read(
      "Profile of build 42\nWarning: lost 3\n# duration: 23873\na;b 1\nno count\n"
      "py-spy> Wrote raw data. Samples: 1 Errors: 0\n");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"a;b", 1}}));
  EXPECT_EQ(profile.warnings, Warnings{"skipped 5 lines, the first being line 1: \"Profile of build 42\""});
}

TEST(Folded, AWordyRootIsNoBanner) {
  for (const std::string root : {"thread (7): Main", "[GC Worker Thread tid=1]"}) {
    EXPECT_EQ(stacks_of(read(root + " 4\na;b 1\n")), (Stacks{{root, 4}, {"a;b", 1}}));
  }
  EXPECT_EQ(stacks_of(read("VM Periodic Task 4\nVM Periodic Task;run 1\n")).size(), 2U);
}

TEST(Folded, ReadsDeepStacks) {
  const std::string stack = repeated("recurse;", 30'000) + "leaf";
  for (const char* const banner : {"", "a banner\n"}) {
    const Profile profile = read(banner + stack + " 1\n");
    EXPECT_EQ(profile.tree.size().nodes, 30'002U);
  }
}

TEST(Folded, LimitsAreNamed) {
  EXPECT_TRUE(read_profile(repeated("a;b;c 1\n", 9), {.max_profile_frames = 3}));
  EXPECT_TRUE(fails_with(read_profile("a;b;c 1\na 1\n", {.max_profile_frames = 3}), "max_profile_frames"));
  EXPECT_TRUE(fails_with(read_profile("a;b 1\na;bbbbbbbbb 1\n", {.max_line_bytes = 8}), "line 2: "));
}

TEST(Folded, RandomStacksComeBack) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    Stacks stacks;
    std::string text;
    for (int line = 0; line < 30; ++line) {
      std::string stack = "f";
      for (auto more = random() % 6; more > 0; --more) stack += random() % 2 == 0 ? ";f" : "f";
      stacks[stack] += line + 1;
      text += fmt::format("{} {}\n", stack, line + 1);
    }
    ASSERT_EQ(stacks_of(read(text)), stacks) << text;
  }
}

}  // namespace
}  // namespace ingle::testing
