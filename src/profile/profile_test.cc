#include "base/testing/results.h"
#include "profile/profile_builder.h"
#include "profile/summary.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::profile_of;
using testing::Stacks;
using testing::stacks_of;

Profile sum_of(const std::vector<Profile>& profiles) {
  ProfileBuilder sum;
  for (const Profile& profile : profiles) must(sum.add(profile));
  return std::move(sum).finish();
}

TEST(TreeBuilder, ASnapshotIsUntouchedByLaterGrowth) {
  TreeBuilder builder;
  const FrameId main = builder.intern(Frame{.name = builder.intern("main")});
  const NodeId first = builder.child(kRoot, main);
  const CallTree early = builder.snapshot();
  NodeId node = first;
  for (int i = 0; i < 5000; ++i)
    node = builder.child(node, builder.intern(Frame{.name = builder.intern(std::to_string(i))}));

  EXPECT_EQ(early.size().nodes, 2U);
  EXPECT_EQ(early.function_name(early.node(first).frame), "main");
  EXPECT_EQ(builder.child(kRoot, main), first);
  EXPECT_EQ(builder.size().nodes, 5002U);
}

TEST(TreeBuilder, TheEmptyFrameIsNotTheRoot) { EXPECT_NE(TreeBuilder().child(kRoot, FrameId{}), kRoot); }

TEST(CallTree, NamesFramesThatHaveNoSymbol) {
  TreeBuilder builder;
  const MappingId libc = builder.intern(Mapping{.file = builder.intern("/lib/libc.so.6")});
  const auto name = [&](const Frame& frame) {
    const FrameId id = builder.intern(frame);
    return builder.snapshot().function_name(id);
  };
  EXPECT_EQ(name({.system_name = builder.intern("_Z1fv")}), "_Z1fv");
  EXPECT_EQ(name({.mapping = libc, .offset = 0x2a1c0}), "libc.so.6+0x2a1c0");
  EXPECT_EQ(name({.offset = 0x40}), "0x40");
  EXPECT_EQ(name({.file = builder.intern("/src/app.py")}), "[app.py]");
  EXPECT_EQ(name({}), "[unknown]");
}

TEST(SampleBuilder, LabelOrderMattersOnlyWithinAKey) {
  SampleBuilder builder;
  EXPECT_EQ(builder.intern({{"a", "1"}, {"b", "2"}}), builder.intern({{"b", "2"}, {"a", "1"}, {"bare"}}));
  EXPECT_NE(builder.intern({{"a", "1"}, {"a", "2"}}), builder.intern({{"a", "2"}, {"a", "1"}}));
  EXPECT_EQ(builder.intern({{"bare"}}), kNoLabels);
}

TEST(SampleBuilder, GivesRepeatedTypesNamesOfTheirOwn) {
  SampleBuilder builder;
  for (int i = 0; i < 3; ++i) builder.add_column({"cpu", "count"});
  EXPECT_EQ(builder.columns()[2].type.name, "cpu_3");
}

TEST(Merge, EqualsAPlainSum) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    Stacks expected;
    std::vector<Profile> profiles;
    for (int i = 0; i < 5; ++i) {
      const Stacks stacks = testing::random_stacks(random, 40);
      for (const auto& [stack, value] : stacks) expected[stack] += value;
      profiles.push_back(profile_of(stacks));
    }
    const Profile sum = sum_of(profiles);
    EXPECT_EQ(stacks_of(sum), expected);
    EXPECT_EQ(sum.samples.size(), expected.size());
    EXPECT_EQ(sum.columns[0].profiles, 5U);
  }
}

TEST(Merge, KeepsOtherTypesApartAndConvertsUnitsOfTime) {
  const Profile sum = sum_of({profile_of({{"a", 5}}), profile_of({{"b", 7}}, {"space", "bytes"}),
                              profile_of({{"a", 2}}, {"cpu", "microseconds"})});
  EXPECT_EQ(stacks_of(sum, 0), (Stacks{{"a", 2005}}));
  EXPECT_EQ(stacks_of(sum, 1), (Stacks{{"b", 7}}));
  EXPECT_EQ(sum.columns[1].profiles, 1U);

  ProfileBuilder builder;
  must(builder.add(sum));
  EXPECT_TRUE(fails_with(builder.add(profile_of({{"a", 1}}, {"cpu", "count"})), "do not add up"));
  EXPECT_EQ(stacks_of(std::move(builder).finish()), stacks_of(sum));
}

TEST(Merge, IsExactUpTo64BitsAndSaysWhenItIsNot) {
  const Profile half = profile_of({{"a", INT64_MAX / 2}});
  EXPECT_EQ(sum_of({half, half}).columns[0].total(), Number(INT64_MAX - 1));
  const Profile over = sum_of({half, half, half});
  EXPECT_EQ(over.columns[0].total(), Number(0x1.8p63));
  EXPECT_EQ(over.warnings.size(), 1U);
}

TEST(ChooseColumn, PrefersTheDefaultThenTheLastButNeverAnEmptyOne) {
  Profile profile = sum_of({profile_of({{"a", 1}}, {"first", "count"}), profile_of({{"a", 1}}, {"second", "count"}),
                            profile_of({{"a", 0}}, {"empty", "count"})});
  EXPECT_EQ(must(choose_column(profile, ""))->type.name, "second");
  profile.metadata.default_type = "first";
  EXPECT_EQ(must(choose_column(profile, ""))->type.name, "first");
  EXPECT_EQ(must(choose_column(profile, "empty"))->type.name, "empty");
  EXPECT_TRUE(fails_with(choose_column(profile, "secnod"), "did you mean second?"));
}

}  // namespace
}  // namespace ingle
