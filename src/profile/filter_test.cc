#include "profile/filter.h"

#include "base/testing/results.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::must;
using testing::Stacks;

const Stacks kStacks = {
    {"main;a;b;a;c", 1}, {"main;b user=ann", 2}, {"main;d user=bob size=64", 4}, {"a", 8}, {"", 16}};

Pattern pattern(const char* text) { return must(Pattern::of_function(text)); }

Stacks after(const Filter& filter) { return testing::stacks_of(filtered(testing::profile_of(kStacks), filter)); }

int64_t total_where(const char* condition) {
  const Filter filter{{must(LabelMatcher::parse(condition))}};
  return std::get<int64_t>(filtered(testing::profile_of(kStacks), filter).columns[0].total());
}

TEST(Filter, FocusAndIgnoreChooseWholeSamples) {
  EXPECT_EQ(after({.focus = pattern("^b$")}), (Stacks{{"main;a;b;a;c", 1}, {"main;b user=ann", 2}}));
  EXPECT_EQ(after({.focus = pattern("^b$"), .ignore = pattern("c")}), (Stacks{{"main;b user=ann", 2}}));
  EXPECT_EQ(after({.ignore = pattern("main")}), (Stacks{{"a", 8}, {"", 16}}));
}

TEST(Filter, HideAndShowTakeFramesOutAndDropEmptiedSamples) {
  EXPECT_EQ(after({.hide = pattern("^[ad]$")}),
            (Stacks{{"main;b;c", 1}, {"main;b user=ann", 2}, {"main size=64 user=bob", 4}, {"", 16}}));
  EXPECT_EQ(after({.show = pattern("^a$")}), (Stacks{{"a;a", 1}, {"a", 8}, {"", 16}}));
  EXPECT_EQ(after({.focus = pattern("c"), .hide = pattern("c")}), (Stacks{{"main;a;b;a", 1}}));
}

TEST(Filter, StacksStartAtTheFirstMatchAndEndAtTheLast) {
  EXPECT_EQ(after({.show_from = pattern("^a$")}), (Stacks{{"a;b;a;c", 1}, {"a", 8}}));
  EXPECT_EQ(after({.focus = pattern("c"), .prune_from = pattern("^a$")}), (Stacks{{"main;a;b;a", 1}}));
}

TEST(Filter, ChoosesByLabel) {
  EXPECT_EQ(total_where("user=ann"), 2);
  EXPECT_EQ(total_where("user!=ann"), 29);
  EXPECT_EQ(total_where("user=~a.*|bob"), 6);
  EXPECT_EQ(total_where("user!~.+"), 25);
  EXPECT_EQ(total_where("user="), 25);
  EXPECT_EQ(total_where("size=64"), 4);
  EXPECT_TRUE(testing::fails_with(LabelMatcher::parse("user"), "LABEL=VALUE"));
  EXPECT_TRUE(testing::fails_with(LabelMatcher::parse("user=~("), "bad regular expression"));
}

TEST(Filter, WarnsOfWhatMatchesNothing) {
  const Filter filter{.where = {must(LabelMatcher::parse("usr!=x"))}, .hide = pattern("zz")};
  EXPECT_EQ(filtered(testing::profile_of(kStacks), filter).warnings,
            (std::vector<std::string>{"no sample has the label \"usr\"; there are size, user",
                                      "hide: no function or file matches \"zz\""}));
}

TEST(Filter, TakesANameAsItIsPasted) {
  EXPECT_TRUE(pattern("main.(*T).Run").matches("main.(*T).Run.func1"));
  EXPECT_TRUE(pattern("f(int)").matches("f(int)"));
  EXPECT_TRUE(testing::fails_with(Pattern::of_function("(a|b"), "bad regular expression"));
}

TEST(DivideValues, KeepsIntegersWhereTheyDivide) {
  Profile profile = testing::profile_of({{"a", 30}, {"b", 10}});
  divide_values(profile, 10);
  EXPECT_EQ(profile.columns[0].total(), Number(int64_t{4}));
  divide_values(profile, 2);
  EXPECT_EQ(profile.columns[0].values, Values(std::vector<double>{1.5, 0.5}));
}

}  // namespace
}  // namespace ingle
