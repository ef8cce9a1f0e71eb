#include "analysis/lines.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "base/testing/results.h"
#include "base/text.h"
#include "profile/profile_builder.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::must;
using testing::profile_of;
using Texts = std::vector<std::string>;

Listing list(const Profile& profile, std::string_view pattern, size_t limit = 0) {
  return must(list_lines(profile, profile.columns[0], pattern, limit));
}

Texts names_of(const Listing& listing) {
  Texts names;
  for (const FunctionLines& function : listing.functions) names.push_back(function.name);
  return names;
}

// "LINE: SELF/TOTAL CALL=TOTAL..."
Texts lines_of(const FunctionLines& function) {
  Texts lines;
  for (const LineCost& line : function.lines) {
    lines.push_back(fmt::format("{}: {}/{}", line.line, as_double(line.cost.self), as_double(line.cost.total)));
    for (const CallCost& call : line.calls) {
      lines.back() += fmt::format(" {}={}{}", call.name, as_double(call.total), call.inlined ? "i" : "");
    }
  }
  return lines;
}

struct Level {
  std::string name;
  std::string file;
  int64_t line = 0;
  bool inlined = false;
};

// Each stack has 10 bytes in 2 objects.
Profile heap_of(const std::vector<std::vector<Level>>& stacks) {
  ProfileBuilder builder;
  TreeBuilder& tree = builder.tree();
  builder.samples().add_column({"alloc_space", "bytes"});
  builder.samples().add_column({"alloc_objects", "count"});
  for (const auto& stack : stacks) {
    NodeId node = kRoot;
    for (const Level& level : stack) {
      const Frame frame{.name = tree.intern(level.name),
                        .file = tree.intern(level.file),
                        .line = level.line,
                        .inlined = level.inlined};
      node = tree.child(node, tree.intern(frame));
    }
    const size_t row = builder.samples().row({node});
    builder.samples().add(row, 0, int64_t{10});
    builder.samples().add(row, 1, int64_t{2});
  }
  return std::move(builder).finish();
}

TEST(Lines, GivesSelfTotalAndCalls) {
  const Listing listing =
      list(profile_of({{"f:3", 1}, {"f:3;g:9", 2}, {"f:3;h:9;g:1", 4}, {"f:5", 8}, {"f", 16}}), "f");
  ASSERT_EQ(names_of(listing), Texts{"f"});
  EXPECT_EQ(lines_of(listing.functions[0]), (Texts{"0: 16/16", "3: 1/7 h=4 g=2", "5: 8/8"}));
  EXPECT_EQ(listing.functions[0].cost.self, Number(25));
  EXPECT_EQ(listing.functions[0].cost.total, Number(31));
}

TEST(Lines, CountsARecursiveLineOnceAtAnyDepth) {
  std::string stack;
  for (int i = 0; i < 30'000; ++i) stack += "f:3;";
  const Listing listing = list(profile_of({{stack + "f:4", 5}, {"f:3;f:3", 1}}), "f");
  EXPECT_EQ(lines_of(listing.functions.at(0)), (Texts{"3: 1/6 f=6", "4: 5/5"}));
  EXPECT_EQ(listing.functions[0].cost.total, Number(6));
}

TEST(Lines, AgreesWithCountingEachStack) {
  std::mt19937 random(7);
  for (int round = 0; round < 20; ++round) {
    const testing::Stacks stacks = testing::random_stacks(random, 60);
    std::map<std::string, int64_t> wanted;
    for (const auto& [text, value] : stacks) {
      const auto frames = split(split(text, ' ')[0], ';');
      for (const auto frame : std::set(frames.begin() + 1, frames.end())) wanted[std::string(frame)] += value;
    }
    std::map<std::string, int64_t> got;
    for (const FunctionLines& function : list(profile_of(stacks), "^f").functions) {
      for (const LineCost& line : function.lines) {
        got[fmt::format("{}:{}", function.name, line.line)] = std::get<int64_t>(line.cost.total);
      }
    }
    EXPECT_EQ(got, wanted);
  }
}

TEST(Lines, ChargesInlinedCodeToItsOwnLinesAndCountsObjects) {
  const Listing listing = list(heap_of({{{"outer", "a.go", 3}, {"inner", "b.go", 7, true}}}), "er$");
  ASSERT_EQ(names_of(listing), (Texts{"inner", "outer"}));
  EXPECT_EQ(lines_of(listing.functions[0]), Texts{"7: 10/10"});
  EXPECT_EQ(lines_of(listing.functions[1]), Texts{"3: 0/10 inner=10i"});
  EXPECT_EQ(listing.objects_type, "alloc_objects");
  EXPECT_EQ(listing.functions[1].lines[0].cost.objects, Number(2));
}

TEST(Lines, KeepsFilesApartAndReadsPlacesFromText) {
  const Profile profile = heap_of({{{"run (a.py:3)"}, {"run (b.py:3)"}}, {{"run (a.py:4)"}}});
  for (const char* pattern : {"^run$", "run (a.py:4)"}) {
    const Listing listing = list(profile, pattern);
    ASSERT_EQ(listing.functions.size(), 2);
    EXPECT_EQ(listing.functions[0].file, "a.py");
    EXPECT_EQ(lines_of(listing.functions[0]), (Texts{"3: 0/10 run=10", "4: 10/10"}));
  }
}

TEST(Lines, PutsTheHottestFirstAndKeepsToTheLimit) {
  const Listing listing = list(profile_of({{"a:1", 1}, {"b:1", -5}, {"c:1", 3}}), ".", 2);
  EXPECT_EQ(names_of(listing), (Texts{"b", "c"}));
  EXPECT_EQ(listing.function_count, 3);
}

TEST(Lines, TakesNamesAsTheyArePasted) {
  const std::string long_name = "Map<" + std::string(100, 'x') + ">::find(int)";
  const Profile profile = heap_of({{{"main.(*T).Run"}, {"Vec::operator[](int)"}, {"scan(int)"}, {long_name}}});
  EXPECT_EQ(names_of(list(profile, "main.(*T).Run")), Texts{"main.(*T).Run"});
  EXPECT_EQ(names_of(list(profile, "(*T).Run")), Texts{"main.(*T).Run"});
  EXPECT_EQ(names_of(list(profile, "operator[]")), Texts{"Vec::operator[](int)"});
  EXPECT_EQ(names_of(list(profile, "_Z4scani")), Texts{"scan(int)"});
  EXPECT_EQ(names_of(list(profile, "Map<...>::find(int)")), Texts{long_name});
  EXPECT_TRUE(testing::fails_with(list_lines(profile, profile.columns[0], "(zzz", 0), "bad regular expression"));
}

TEST(Lines, ExplainsAnEmptyListing) {
  const Profile profile = profile_of({{"main.(*T).Run;main.parseRefs", 1}, {"main.idle", 0}});
  EXPECT_EQ(list(profile, "main.T.run").near_names, Texts{"main.(*T).Run"});
  EXPECT_EQ(list(profile, "main.prseRefs").near_names, Texts{"main.parseRefs"});
  EXPECT_EQ(list(profile, "nothing").near_names, Texts{});
  EXPECT_TRUE(list(profile, "idle").matches_in_other_types);
}

}  // namespace
}  // namespace ingle
