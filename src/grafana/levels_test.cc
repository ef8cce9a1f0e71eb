#include "grafana/levels.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/testing/results.h"
#include "profile/profile_builder.h"
#include "profile/testing/stacks.h"

namespace ingle::grafana {
namespace {

using testing::must;
using testing::profile_of;
using Selves = testing::Stacks;
using Levels = std::vector<std::vector<int64_t>>;

// Reads one side back as Grafana does: a node's parent is the one whose interval holds it. Children must fill it.
Selves read_back(const FlameTree& tree, size_t side = 0) {
  struct Box {
    int64_t next;  // Where its next child starts.
    int64_t end;
    std::string path;
  };
  const size_t stride = tree.sides * 3 + 1;
  Selves selves;
  std::vector<Box> above = {{0, tree.nodes[0].total[side]}};
  for (const std::vector<int64_t>& level : levels_of(tree)) {
    std::vector<Box> row;
    int64_t end = 0;
    for (size_t i = 0; i < level.size(); i += stride) {
      const int64_t* node = &level[i + side * 3];
      EXPECT_GE(std::min({node[0], node[1] - node[2], node[2]}), 0);
      const int64_t start = end + node[0];
      end = start + node[1];
      if (node[1] == 0) continue;
      const auto parent =
          std::find_if(above.begin(), above.end(), [&](const Box& box) { return box.next == start && end <= box.end; });
      if (parent == above.end()) throw std::runtime_error("a node lies outside its parent");
      parent->next = end;
      const std::string name = level[i + stride - 1] == 0 ? "" : tree.names[level[i + stride - 1]];
      row.push_back({start + node[2], end, parent->path.empty() ? name : parent->path + ";" + name});
      if (node[2] != 0) selves[row.back().path] += node[2];
    }
    for (const Box& box : above) EXPECT_EQ(box.next, box.end) << box.path;
    above = row;
  }
  for (const Box& box : above) EXPECT_EQ(box.next, box.end) << box.path;
  return selves;
}

Profile both(const Selves& left, const Selves& right) {
  ProfileBuilder builder;
  must(builder.add(profile_of(left, {"left", "count"})));
  must(builder.add(profile_of(right, {"right", "count"})));
  return std::move(builder).finish();
}

Selves random_selves(std::mt19937& random, int least) {
  Selves selves;
  for (size_t i = random() % 60; i > 0; --i) {
    std::string stack = "main";
    for (size_t depth = random() % 6; depth > 0; --depth) stack += ";f" + std::to_string(random() % 3);
    selves[stack] = least + static_cast<int64_t>(random() % 1000);
  }
  return selves;
}

Selves positive(Selves selves) {
  std::erase_if(selves, [](const auto& entry) { return entry.second <= 0; });
  return selves;
}

int64_t sum_of(const Selves& selves) {
  int64_t sum = 0;
  for (const auto& entry : selves) sum += entry.second;
  return sum;
}

TEST(GrafanaLevels, ChildrenStartAfterTheSelfOfTheirParent) {
  const FlameTree tree = flame_tree(profile_of({{"", 1}, {"a", 2}, {"a;y", 4}, {"a;x", 3}, {"b;x", 5}, {"b", 6}}), 0);
  EXPECT_EQ(tree.names, (std::vector<std::string>{"total", "a", "b", "x", "y"}));
  EXPECT_EQ(levels_of(tree), (Levels{{0, 21, 1, 0}, {1, 9, 2, 1, 0, 11, 6, 2}, {3, 3, 3, 3, 0, 4, 4, 4, 6, 5, 5, 3}}));
  EXPECT_EQ(largest_self(tree), 6);
}

TEST(GrafanaLevels, NothingIsARootAlone) {
  EXPECT_EQ(levels_of(flame_tree(profile_of({}), 0)), (Levels{{0, 0, 0, 0}}));
  EXPECT_EQ(levels_of(flame_tree(profile_of({{"a", -3}}), 0)), (Levels{{0, 0, 0, 0}}));
}

TEST(GrafanaLevels, NegativeValuesAreNettedWithinAStackFirst) {
  EXPECT_EQ(read_back(flame_tree(profile_of({{"a:1", 5}, {"a:2", -3}, {"a;b", -9}, {"a;b;c", 4}}), 0)),
            (Selves{{"a", 2}, {"a;b;c", 4}}));
}

TEST(GrafanaLevels, PrunedSiblingsBecomeOther) {
  EXPECT_EQ(read_back(flame_tree(profile_of({{"m;a", 9}, {"m;b;x", 2}, {"m;c", 1}, {"n", 1}}), 2)),
            (Selves{{"m;a", 9}, {"m;other", 3}, {"other", 1}}));
}

TEST(GrafanaLevels, ADiffHasSevenNumbersForEachNode) {
  EXPECT_EQ(levels_of(flame_tree(both({{"gone", 6}, {"kept", 3}}, {{"kept", 8}, {"new", 10}}), 0)),
            (Levels{{0, 9, 0, 0, 18, 0, 0}, {0, 6, 6, 0, 0, 0, 1, 0, 3, 3, 0, 8, 8, 2, 0, 0, 0, 0, 10, 10, 3}}));
}

TEST(GrafanaLevels, ValuesPastSixtyTwoBitsKeepTheirProportions) {
  Profile profile = profile_of({{"a", 1}, {"b", 1}});
  profile.columns[0].values = std::vector<double>{1e30, 3e30};
  const Selves selves = read_back(flame_tree(profile, 0));
  EXPECT_NEAR(static_cast<double>(selves.at("b")) / static_cast<double>(selves.at("a")), 3, 1e-9);
  const FlameTree tree = flame_tree(both({{"a", INT64_MAX}}, {{"a", INT64_MAX}}), 0);
  EXPECT_LT(tree.nodes[0].total[0], INT64_MAX - tree.nodes[0].total[1]);
}

TEST(GrafanaLevels, TheTreeFormIsDepthFirst) {
  using std::string_literals::operator""s;
  EXPECT_EQ(tree_bytes(flame_tree(profile_of({{"m", 1}, {"m;f", 2}}), 0)), "\0\0\1\1m\1\1\1f\2\0"s);
}

TEST(GrafanaLevels, AnyGraphReadsBackExactlyAndPruningKeepsItsTotal) {
  std::mt19937 random(4);
  for (int round = 0; round < 200; ++round) {
    const std::array<Selves, 2> sides = {random_selves(random, -300), random_selves(random, -300)};
    EXPECT_EQ(read_back(flame_tree(profile_of(sides[0]), -1)), positive(sides[0]));
    const Profile profile = both(sides[0], sides[1]);
    const auto count = static_cast<int64_t>(1 + random() % 30);
    const FlameTree pruned = flame_tree(profile, count);
    EXPECT_LE(static_cast<int64_t>(pruned.nodes.size()), 2 * count + 2);
    for (size_t side = 0; side < 2; ++side) {
      EXPECT_EQ(read_back(flame_tree(profile, -1), side), positive(sides[side]));
      EXPECT_EQ(sum_of(read_back(pruned, side)), sum_of(positive(sides[side])));
    }
  }
}

TEST(GrafanaLevels, FractionsAreRoundedSoThatTheTotalIsKept) {
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    const Selves exact = random_selves(random, 1);
    const auto divisor = static_cast<double>(2 + random() % 3000);
    Profile profile = profile_of(exact);
    std::vector<double> fractions;
    for (const auto& entry : exact) fractions.push_back(static_cast<double>(entry.second) / divisor);
    profile.columns[0].values = fractions;
    Selves rounded = read_back(flame_tree(profile, 0));
    EXPECT_NEAR(static_cast<double>(sum_of(rounded)), static_cast<double>(sum_of(exact)) / divisor, 0.5001);
    for (const auto& [stack, value] : exact)
      EXPECT_NEAR(static_cast<double>(rounded[stack]), static_cast<double>(value) / divisor, 1.0001);
  }
}

}  // namespace
}  // namespace ingle::grafana
