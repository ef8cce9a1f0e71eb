#include "analysis/reshape.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/flame_graph.h"
#include "analysis/framework.h"
#include "base/text.h"
#include "profile/testing/stacks.h"
#include "profile/tree_builder.h"

namespace ingle {
namespace {

using testing::Stacks;

FlameGraph graph_of(const Stacks& stacks, const FlameOptions& options) {
  const Profile profile = testing::profile_of(stacks);
  return flame_graph(profile, profile.columns[0], options);
}

// One field of each box where it is not zero, by the box's path.
Stacks by_path(const FlameGraph& graph, Number FlameGraph::Box::*field) {
  std::vector<std::string> paths;
  Stacks values;
  for (const FlameGraph::Box& box : graph.boxes) {
    paths.push_back(box.parent < 0 ? "" : (box.parent == 0 ? "" : paths[box.parent] + ";") + graph.names[box.name]);
    if (const int64_t value = std::get<int64_t>(box.*field); value != 0) values[paths.back()] = value;
  }
  return values;
}

Stacks drawn(const Stacks& stacks, const Reshaping& shape) {
  return by_path(graph_of(stacks, {.shape = shape}), &FlameGraph::Box::self);
}

// The same, one stack at a time.
Stacks by_hand(const Stacks& stacks, const Reshaping& shape) {
  Stacks result;
  for (const auto& [stack, value] : stacks) {
    std::vector<std::string> names;
    for (const std::string_view frame : split(split(stack, ' ')[0], ';')) names.emplace_back(split(frame, ':')[0]);
    if (!shape.root.empty()) {
      const auto root = std::find(names.begin(), names.end(), shape.root);
      if (root == names.end()) continue;
      shape.inverted ? names.erase(root + 1, names.end()) : names.erase(names.begin(), root);
    }
    std::vector<std::string> kept;
    for (const std::string& name : names) {
      if (shape.fold_recursion) kept.erase(std::find(kept.begin(), kept.end(), name), kept.end());
      kept.push_back(name);
    }
    if (shape.inverted) std::reverse(kept.begin(), kept.end());
    result[join(kept, ";")] += value;
  }
  std::erase_if(result, [](const auto& entry) { return entry.second == 0; });
  return result;
}

TEST(Reshape, EqualsDoingItToEachStack) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Stacks stacks = testing::random_stacks(random, 30);
    const std::string some_function = graph_of(stacks, {}).names.back();
    for (int bits = 0; bits < 8; ++bits) {
      const Reshaping shape{(bits & 1) != 0, false, (bits & 2) != 0 ? some_function : "", (bits & 4) != 0};
      EXPECT_EQ(drawn(stacks, shape), by_hand(stacks, shape)) << "seed " << seed << ", options " << bits;
    }
  }
}

TEST(Reshape, PruningAndZoomingKeepEveryTotalExact) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Stacks stacks = testing::random_stacks(random, 40);
    const Reshaping shape{.inverted = seed % 2 == 0};
    const Stacks whole = by_path(graph_of(stacks, {.shape = shape}), &FlameGraph::Box::total);
    const std::string path = whole.rbegin()->first;
    const std::vector<std::string_view> steps = split(path, ';');
    const FlameGraph part = graph_of(stacks, {{3, {steps.begin(), steps.end()}, 4}, shape});
    const Stacks totals = by_path(part, &FlameGraph::Box::total);
    EXPECT_TRUE(totals.contains(path)) << seed;
    EXPECT_TRUE(std::includes(whole.begin(), whole.end(), totals.begin(), totals.end())) << seed;
    EXPECT_LE(part.boxes.size(), 3 + steps.size() + 4 + 1);
    EXPECT_GT(part.omitted_boxes, 0U);
  }
}

TEST(Reshape, InvertsDeepRecursionWithoutMakingEveryNode) {
  Stacks stacks;
  std::string stack = "main";
  for (int depth = 0; depth < 600; ++depth) stacks[stack += ";f" + std::to_string(depth)] = 1;
  const FlameGraph graph = graph_of(stacks, {{100}, {.inverted = true}});
  EXPECT_EQ(graph.boxes.size(), 100U);
  EXPECT_EQ(graph.boxes[0].total, Number(int64_t{600}));
}

TEST(Reshape, FoldsEachRunOfFrameworkFramesIntoItsFirst) {
  const Stacks stacks = {{"net/http.serve;net/http.route;main.handle;fmt.Sprintf;runtime.mallocgc", 5},
                         {"net/http.serve;bufio.Read", 2}};
  EXPECT_EQ(drawn(stacks, {.fold_frameworks = true}),
            (Stacks{{"net/http.serve", 2}, {"net/http.serve;main.handle;fmt.Sprintf", 5}}));
  EXPECT_EQ(drawn(stacks, {.fold_frameworks = true, .root = "runtime.mallocgc", .inverted = true}),
            (Stacks{{"runtime.mallocgc;fmt.Sprintf;main.handle;net/http.serve", 5}}));
}

TEST(Reshape, CountsMatchesInBoxesThatAreLeftOut) {
  const FlameGraph graph =
      graph_of({{"m;wide", 90}, {"m;thin;x;x", 3}}, {.pruning = {3}, .match = *Pattern::compile("x")});
  EXPECT_EQ(graph.matched, Number(int64_t{3}));
}

bool in_framework(std::string_view name, std::string_view file = "") {
  TreeBuilder tree;
  const FrameId frame = tree.intern(Frame{.name = tree.intern(name), .file = tree.intern(file)});
  return is_framework(tree.snapshot(), frame);
}

TEST(Framework, IsToldFromOwnCode) {
  EXPECT_TRUE(in_framework("net/http.(*conn).serve"));
  EXPECT_TRUE(in_framework("github.com/a/mux.Route", "github.com/a/mux@v1.8.0/mux.go"));
  EXPECT_TRUE(in_framework("java/util/HashMap.get"));
  EXPECT_TRUE(in_framework("void std::sort<int*>(int*, int*)"));
  EXPECT_TRUE(in_framework("dispatch (/venv/lib/python3.11/site-packages/flask/app.py:12)"));
  EXPECT_TRUE(in_framework("handle", "/app/node_modules/express/lib/router.js"));
  EXPECT_FALSE(in_framework("main.run", "/src/shop/main.go"));
  EXPECT_FALSE(in_framework("github.com/a/shop/net.Dial", "github.com/a/shop/net/dial.go"));
  EXPECT_FALSE(in_framework("shop::Cart::add(std::string const&)"));
  EXPECT_FALSE(in_framework("std::string shop::name(int)"));
  EXPECT_FALSE(in_framework("shop::sum(int, std::vector<int>)"));
  EXPECT_FALSE(in_framework("com/acme/Shop.buy"));
}

TEST(CallGraph, LeavesOutFunctionsThatOnlyPassWorkOn) {
  const Profile profile =
      testing::profile_of({{"main;wrap;serve;parse;serve;parse", 6}, {"main;wrap;serve;write", 3}, {"main", 2}});
  const CallGraph graph = call_graph(profile, profile.columns[0], {}, 4);
  std::vector<std::string> calls;
  for (const CallGraph::Call& call : graph.calls) {
    calls.push_back(graph.functions[call.caller].name + (call.indirect ? " .. " : " > ") +
                    graph.functions[call.callee].name + " " + std::to_string(std::get<int64_t>(call.total)));
  }
  EXPECT_EQ(calls,
            (std::vector<std::string>{"main .. serve 9", "serve > parse 6", "serve > write 3", "parse > serve 6"}));
  EXPECT_EQ(graph.function_count, 5U);
}

}  // namespace
}  // namespace ingle
