#include "analysis/top.h"

#include <gtest/gtest.h>

#include <set>

#include "analysis/flame_graph.h"
#include "base/text.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::Stacks;
using Costs = std::map<std::string, std::pair<int64_t, int64_t>>;

Top top_of(const Stacks& stacks, size_t limit = 0) {
  const Profile profile = testing::profile_of(stacks);
  return top_functions(profile, profile.columns[0], {limit});
}

FlameGraph graph_of(const Stacks& stacks, size_t max_boxes) {
  const Profile profile = testing::profile_of(stacks);
  return flame_graph(profile, profile.columns[0], {{max_boxes}});
}

Costs costs_of(const Top& top) {
  Costs costs;
  for (const FunctionCost& f : top.functions) costs[f.name] = {std::get<int64_t>(f.self), std::get<int64_t>(f.total)};
  return costs;
}

std::vector<std::string> names_in(const std::string& stack) {
  std::vector<std::string> names;
  for (const std::string_view frame : split(split(stack, ' ')[0], ';')) names.emplace_back(split(frame, ':')[0]);
  return names;
}

// The total of each box, by its path below the root.
Stacks totals_by_path(const FlameGraph& graph) {
  Stacks totals;
  std::vector<std::string> paths;
  for (const FlameGraph::Box& box : graph.boxes) {
    paths.push_back(box.parent < 0 ? "" : paths.at(box.parent) + ";" + graph.names[box.name]);
    EXPECT_TRUE(totals.emplace(paths.back(), std::get<int64_t>(box.total)).second);
  }
  return totals;
}

TEST(Top, EqualsAPlainCountWithRecursionOnce) {
  std::mt19937 random(3);
  for (int round = 0; round < 30; ++round) {
    const Stacks stacks = testing::random_stacks(random, 80);
    Costs expected;
    for (const auto& [stack, value] : stacks) {
      const std::vector<std::string> names = names_in(stack);
      expected[names.back()].first += value;
      for (const std::string& name : std::set(names.begin(), names.end())) expected[name].second += value;
    }
    EXPECT_EQ(costs_of(top_of(stacks)), expected);
  }
}

TEST(Top, RanksByMagnitudeAndLeavesZerosOut) {
  const Top top = top_of({{"m;small", 1}, {"m;freed", -9}, {"m;big", 5}, {"even:1", 4}, {"even:2", -4}, {"", 3}}, 2);
  EXPECT_EQ(top.function_count, 4U);
  ASSERT_EQ(top.functions.size(), 2U);
  EXPECT_EQ(top.functions[0].name, "freed");
  EXPECT_EQ(top.functions[1].name, "big");
}

TEST(FlameGraph, IsDepthFirstWithSiblingsByNameAndLinesMerged) {
  const FlameGraph graph = graph_of({{"m;z", 1}, {"m:1;a:1;x", 2}, {"m:2;a:2", 4}, {"b", 8}, {"", 16}}, 0);
  std::vector<std::string> order;
  for (const FlameGraph::Box& box : graph.boxes) order.push_back(graph.names[box.name]);
  EXPECT_EQ(join(order, " "), "total b m a x z");
  EXPECT_EQ(graph.boxes[0].total, Number(int64_t{31}));
  EXPECT_EQ(graph.boxes[0].self, Number(int64_t{16}));
  EXPECT_EQ(graph.boxes[3].total, Number(int64_t{6}));
}

TEST(FlameGraph, PruningKeepsTheWidestBoxesWithExactTotals) {
  std::mt19937 random(4);
  for (int round = 0; round < 30; ++round) {
    const Stacks stacks = testing::random_stacks(random, 80);
    Stacks omitted = totals_by_path(graph_of(stacks, 0));
    const FlameGraph pruned = graph_of(stacks, 20);
    int64_t narrowest = INT64_MAX;
    for (const auto& [path, total] : totals_by_path(pruned)) {
      EXPECT_EQ(omitted.extract(path).mapped(), total);
      narrowest = std::min(narrowest, total);
    }
    EXPECT_EQ(pruned.boxes.size(), 20U);
    EXPECT_EQ(pruned.omitted_boxes, omitted.size());
    for (const auto& [path, total] : omitted) EXPECT_LE(total, narrowest);
  }
}

TEST(FlameGraph, AParentWhoseChildrenCancelIsKept) {
  const Stacks expected = {{"", 1}, {";m", 0}, {";m;up", 50}, {";m;down", -50}};
  EXPECT_EQ(totals_by_path(graph_of({{"m;up", 50}, {"m;down", -50}, {"other", 1}}, 4)), expected);
}

TEST(FlameGraph, ZoomingSpendsEveryBoxBelowOneNode) {
  const Profile profile = testing::profile_of({{"m;wide;x", 900}, {"m;thin;a", 3}, {"m;thin;b", 2}, {"m;thin;c", 1}});
  const FlameGraph graph = flame_graph(profile, profile.columns[0], {{3, {"m", "thin"}}});
  EXPECT_EQ(totals_by_path(graph),
            (Stacks{{"", 906}, {";m", 906}, {";m;thin", 6}, {";m;thin;a", 3}, {";m;thin;b", 2}}));
  EXPECT_EQ(graph.omitted_boxes, 1U);
  EXPECT_EQ(flame_graph(profile, profile.columns[0], {{0, {"m", "gone"}}}).boxes.size(), 2U);
}

}  // namespace
}  // namespace ingle
