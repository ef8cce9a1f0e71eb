#include "compare/merging.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>

#include "compare/testing/sides.h"

namespace ingle {
namespace {

using testing::random_program;
using testing::runs_of;
using testing::Stacks;

// Each is one build, and the last gives the spelling.
Stacks merged(const std::vector<Stacks>& builds) {
  Runs runs = runs_of(builds);
  BuildLabels labels{.build_of_labels = runs.run_of_labels, .dropped_keys = {std::string(kRunLabel)}};
  for (size_t build = 1; build <= builds.size(); ++build) labels.builds.push_back({fmt::format("v{}", build)});
  const Profile profile = match_builds(std::move(runs.profile), 0, labels).profile;
  Stacks stacks;
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    std::string stack;
    for (NodeId node = profile.samples[row].node; node != kRoot; node = profile.tree.node(node).parent)
      stack.insert(0, ';' + profile.tree.function_name(profile.tree.node(node).frame));
    EXPECT_TRUE(stacks.emplace(stack.substr(1), std::get<0>(profile.columns[0].values)[row]).second) << stack;
  }
  return stacks;
}

TEST(Merging, KeepsAHandlerInOnePieceAcrossDeploys) {
  const Stacks first = {{"m;h.func1;sort", 300}, {"m;h.func2;log", 90}, {"m;find;read", 100}};
  const Stacks second = {{"m;trace;h.func2;sort", 30}, {"m;trace;find;read", 10}};
  const Stacks last = {{"m;trace;h.func2;sort", 600}, {"m;trace;locate;read", 200}};
  EXPECT_EQ(merged({first, second, last}),
            (Stacks{{"m;h.func2;sort", 930}, {"m;h.func2 [v1];log", 90}, {"m;locate;read", 310}}));
}

TEST(Merging, LosesNothingAndLeavesOneBuildAsItIs) {
  const auto sum = [](const Stacks& stacks) {
    return std::accumulate(stacks.begin(), stacks.end(), int64_t{0},
                           [](auto all, auto& one) { return all + one.second; });
  };
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Both<Stacks> builds = {random_program(random), random_program(random)};
    EXPECT_EQ(sum(merged({builds[0], builds[1]})), sum(builds[0]) + sum(builds[1])) << seed;
    Stacks twice = builds[0];
    for (auto& entry : twice) entry.second *= 2;
    EXPECT_EQ(merged({builds[0], builds[0]}), twice) << seed;
  }
}

}  // namespace
}  // namespace ingle
