#include "assembly/functions.h"

#include <gtest/gtest.h>

#include <set>

#include "assembly/test_table.h"
#include "assembly/testing/listings.h"
#include "base/testing/results.h"

namespace ingle::assembly {
namespace {

using testing::must;

struct Made {
  double percent = 1;
  unsigned seed = 0;  // Of its code. With 0 it has none.
};

ProfileReader profile_of(const std::map<std::string, Made>& functions,
                         std::vector<lnt::Total> totals = {{"cycles", 1000}}) {
  lnt::Index index{.counters = std::move(totals), .units = lnt::Units::kPercentages};
  std::vector<lnt::Code> code;
  for (const auto& [name, made] : functions) {
    std::mt19937 random(made.seed);
    const uint64_t start = 0x1000 * (1 + name.size());
    code.push_back(made.seed == 0
                       ? lnt::Code()
                       : testing::rendered(testing::random_steps(random, 60), Architecture::kX86, start, name.size()));
    index.functions.push_back({name, {{"cycles", made.percent}}, code.back().instructions.size()});
  }
  return {std::make_shared<lnt::Index>(index), [code](size_t at) -> Result<lnt::Code> { return code[at]; }};
}

std::set<std::string> pairs_of(const std::map<std::string, Made>& base, const std::map<std::string, Made>& target) {
  const Both<ProfileReader> profiles = {profile_of(base), profile_of(target)};
  Both<std::set<std::string>> found;
  for (size_t first = 0; first < 2; ++first) {
    for (const auto& [at, kind] : match_functions({profiles[first], profiles[1 - first]})) {
      if (kind == FunctionMatch::kAlone) continue;
      found[first].insert(profiles[0].index->functions[at[first]].name + " | " +
                          profiles[1].index->functions[at[1 - first]].name + " | " + std::string(name_of(kind)));
    }
  }
  EXPECT_EQ(found[0], found[1]);
  return found[0];
}

TEST(Functions, MatchAcrossSpellings) {
  for (const auto& [base, target] : std::map<std::string, std::string>{
           {"sum", "sum.isra.0"},
           {"sum(int) [clone .constprop.1]", "sum(int)"},
           {"GLIBCXX_3.4 operator new(unsigned long)", "operator new(unsigned long)"},
           {"(GLIBC_2.2.5) memcpy", "memcpy@@GLIBC_2.14"},
           {"_Z3sumi", "sum(int)"},
           {"a::sum::h0123456789abcdef", "a::sum::hfedcba9876543210"},
           {"main::{lambda()#1}::operator()() const", "main::{lambda()#2}::operator()() const"}}) {
    EXPECT_EQ(pairs_of({{base, {}}}, {{target, {}}}),
              std::set<std::string>({std::string(base).append(" | ").append(target) + " | respelt"}));
  }
}

TEST(Functions, WhatOnlyLooksAlikeStaysApart) {
  EXPECT_TRUE(pairs_of({{"sum", {}}}, {{"sum.cold", {}}}).empty());
  EXPECT_TRUE(pairs_of({{"puts", {}}}, {{"puts@plt", {}}}).empty());
  EXPECT_TRUE(pairs_of({{"sum(int)", {}}}, {{"sum(long)", {}}, {"sum(char)", {}}}).empty());
  EXPECT_TRUE(pairs_of({{"old", {1, 5}}}, {{"one", {1, 5}}, {"two", {1, 5}}}).empty());
}

TEST(Functions, RenamesAreKnownByCodeOrByParameters) {
  EXPECT_EQ(pairs_of({{"lookup", {1, 5}}, {"gone", {1, 6}}, {"sum(int)", {}}},
                     {{"resolve", {1, 5}}, {"fresh", {1, 7}}, {"sum(long)", {}}}),
            std::set<std::string>({"lookup | resolve | renamed", "sum(int) | sum(long) | renamed"}));
}

TEST(Functions, AreRankedByCountOrByShare) {
  const Both<ProfileReader> profiles = {profile_of({{"a", {80}}, {"b", {20}}}),
                                        profile_of({{"a", {20}}, {"b", {10}}, {"c", {70}}}, {{"cycles", 500}})};
  const ProfileComparison by_count = compare_profiles(profiles, "cycles", Values::kCount);
  EXPECT_EQ(by_count.name_at(by_count.functions[0].match.at), "a");
  EXPECT_EQ(by_count.functions[0].delta, -700);
  const ProfileComparison by_share = compare_profiles(profiles, "cycles", Values::kShare);
  EXPECT_EQ(by_share.name_at(by_share.functions[0].match.at), "c");
  EXPECT_EQ(by_share.name_at(by_share.most_changed()->match.at), "a");
  EXPECT_EQ(compare_profiles({profiles[0], profile_of({{"a", {}}}, {})}, "cycles", Values::kCount).values,
            Values::kShare);
}

TEST(Functions, TheRoundingOfAFloatIsNoChange) {
  const auto delta = [](double percent) {
    return compare_profiles({profile_of({{"a", {18.1}}}), profile_of({{"a", {percent}}})}, "cycles", Values::kCount)
        .functions[0]
        .delta;
  };
  EXPECT_EQ(delta(static_cast<float>(18.1)), 0);
  EXPECT_GT(delta(18.1001), 0);
}

TEST(Functions, ACounterThatOneSideSpellsOtherwiseIsCompared) {
  const ProfileReader base = profile_of({{"a", {60}}});
  const ProfileComparison comparison =
      compare_profiles({base, profile_of({{"a", {30}}})}, "cycles:ppp", Values::kShare);
  EXPECT_NEAR(comparison.functions.at(0).delta, -0.3, 1e-6);
  EXPECT_EQ(compare_profiles({base, base}, "cycles:k", Values::kShare).functions.at(0).costs[0].share, 0);

  const lnt::Index first{.counters = {{"cycles"}, {"page-faults"}}};
  const lnt::Index second{.counters = {{"cycles:ppp"}, {"page-faults"}}};
  EXPECT_EQ(must(choose_counter({&first, &second}, {})), "cycles");
}

TEST(Functions, TheDefaultCounterIsTheSharedOneNearestToTime) {
  const lnt::Index first{.counters = {{"branch-misses"}, {"cpu-clock:u"}, {"cycles:u"}}};
  const lnt::Index second{.counters = {{"branch-misses"}, {"cpu-clock:u"}}};
  EXPECT_EQ(must(choose_counter({&first}, {})), "cycles:u");
  EXPECT_EQ(must(choose_counter({&first, &second}, {})), "cpu-clock:u");
  EXPECT_EQ(must(choose_counter({&first}, "cpu-clock")), "cpu-clock:u");
  EXPECT_TRUE(
      testing::fails_with(choose_counter({&second}, "cycles"), "choose from \"branch-misses\", \"cpu-clock:u\""));
}

TEST(Functions, ACounterIsKnownWhateverTermsPerfWasGiven) {
  for (const std::string name : {"cpu-clock/period=1000/u", "cpu-clock//u", "software/cpu-clock,freq=99/"}) {
    const lnt::Index index{.counters = {{"branch-misses"}, {name}}};
    EXPECT_EQ(unit_of(name), "nanoseconds") << name;
    EXPECT_EQ(must(choose_counter({&index}, {})), name);
    EXPECT_EQ(must(choose_counter({&index}, "cpu-clock")), name);
  }
}

TEST(TestTable, TheOverallRatioIsOfTheTestsThatBothRunsHave) {
  const auto result = [](std::vector<double> times) {
    return TestResult{.metrics = {{"time", metric_of(std::move(times))}}};
  };
  const TestTable table{true,
                        {{"a", {result({1, 100, 2}), result({16})}},
                         {"b", {result({3, 5}), result({2})}},
                         {"zero", {result({0}), result({2})}},
                         {"new", {std::nullopt, result({9})}}}};
  EXPECT_DOUBLE_EQ(table.overall_ratio({false, "time"}).value_or(0), 2);
  EXPECT_FALSE(table.overall_ratio({true, "time"}));
}

}  // namespace
}  // namespace ingle::assembly
