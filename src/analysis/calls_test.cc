#include "analysis/calls.h"

#include <set>

#include "analysis/package.h"
#include "base/testing/results.h"
#include "base/text.h"
#include "profile/profile_builder.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::must;
using testing::Stacks;

Stacks totals_of(const Top& top) {
  Stacks totals;
  for (const FunctionCost& row : top.functions) totals[row.name] = std::get<int64_t>(row.total);
  return totals;
}

// By "caller>callee", with each counted once in a stack.
Stacks plain_edges(const Stacks& stacks) {
  Stacks totals;
  for (const auto& [stack, value] : stacks) {
    std::set<std::string> edges;
    const auto frames = split(split(stack, ' ')[0], ';');
    for (size_t i = 1; i < frames.size(); ++i) {
      edges.insert(std::string(split(frames[i - 1], ':')[0]) + ">" + std::string(split(frames[i], ':')[0]));
    }
    for (const std::string& edge : edges) totals[edge] += value;
  }
  return totals;
}

TEST(Calls, EqualAPlainCountWithRecursionOnce) {
  std::mt19937 random(5);
  for (int round = 0; round < 20; ++round) {
    const Stacks stacks = testing::random_stacks(random, 80);
    const Profile profile = testing::profile_of(stacks);
    Stacks as_callers;
    Stacks as_callees;
    for (const FunctionCalls& f : calls_of(profile, profile.columns[0], must(Pattern::compile("")), 0).functions) {
      for (const CallEdge& edge : f.callers) as_callers[edge.name + ">" + f.cost.name] = std::get<int64_t>(edge.total);
      for (const CallEdge& edge : f.callees) as_callees[f.cost.name + ">" + edge.name] = std::get<int64_t>(edge.total);
    }
    EXPECT_EQ(as_callers, plain_edges(stacks));
    EXPECT_EQ(as_callees, plain_edges(stacks));
  }
}

TEST(Calls, FindAFunctionByPartOfItsNameOrByItsSymbol) {
  const Profile profile = testing::profile_of({{"main;sort[int](x);scan()", 1}});
  for (const char* typed : {"sort[int]", "_Z4scanv"}) {
    EXPECT_EQ(calls_of(profile, profile.columns[0], must(Pattern::of_function(typed)), 0).function_count, 1U) << typed;
  }
}

TEST(Calls, SuggestANameWhenNoneMatches) {
  const Profile profile = testing::profile_of({{"main.run;main.parseLine", 1}});
  for (const char* typed : {"parseline", "main.parseLien"}) {
    EXPECT_EQ(calls_of(profile, profile.columns[0], must(Pattern::compile(typed)), 0).near_names,
              std::vector<std::string>{"main.parseLine"});
  }
}

TEST(Top, GroupsAndSorts) {
  const Profile profile =
      testing::profile_of({{"a.f:1;b.g:2;a.h:3 user=x", 1}, {"a.f:1;b.g:4 user=y", 2}, {"a.f:5", 4}});
  const auto top = [&](const TopOptions& options) { return top_functions(profile, profile.columns[0], options); };
  EXPECT_EQ(totals_of(top({.group_by = "package"})), (Stacks{{"a", 7}, {"b", 3}}));
  EXPECT_EQ(totals_of(top({.group_by = "line"})),
            (Stacks{{"a.f :1", 3}, {"a.f :5", 4}, {"b.g :2", 1}, {"b.g :4", 2}, {"a.h :3", 1}}));
  EXPECT_EQ(totals_of(top({.group_by = "user"})), (Stacks{{"x", 1}, {"y", 2}, {"(none)", 4}}));
  EXPECT_EQ(top({2, Order::kSelf, "line"}).functions[1].name, "b.g :4");
  EXPECT_EQ(top({2, Order::kTotal, "line"}).functions[1].name, "a.f :1");
}

TEST(Top, FindsFilesInTheNamesOfFoldedStacks) {
  ProfileBuilder builder;
  TreeBuilder& tree = builder.tree();
  const size_t column = builder.samples().add_column({"samples", "count"});
  for (const char* name : {"run (app.py:1)", "run (app.py:2)", "load (db.py:7)"}) {
    const NodeId node = tree.child(kRoot, tree.intern(Frame{.name = tree.intern(name)}));
    builder.samples().add(builder.samples().row({node}), column, int64_t{1});
  }
  const Profile profile = std::move(builder).finish();
  EXPECT_EQ(totals_of(top_functions(profile, profile.columns[0], {.group_by = "file"})),
            (Stacks{{"app.py", 2}, {"db.py", 1}}));
}

TEST(Package, IsFoundInEachLanguagesNames) {
  EXPECT_EQ(package_of("main.parseLine"), "main");
  EXPECT_EQ(package_of("indexbody", "/go/src/internal/bytealg/index_amd64.s"), "internal/bytealg");
  EXPECT_EQ(package_of("net/http.HandlerFunc.ServeHTTP"), "net/http");
  EXPECT_EQ(package_of("example.com/A/b.(*T[example.com/c.D]).Run"), "example.com/A/b");
  EXPECT_EQ(package_of("main.run.Start.func1"), "main");
  EXPECT_EQ(package_of("java.util.HashMap$Node.get"), "java.util");
  EXPECT_EQ(package_of("java/util/HashMap.get_[j]"), "java/util");
  EXPECT_EQ(package_of("System.Threading.Thread.Sleep"), "System.Threading");
  EXPECT_EQ(package_of("void std::sort<int*>(int*, int*)"), "std");
  EXPECT_EQ(package_of("<alloc::vec::Vec<T> as core::ops::Drop>::drop"), "alloc");
  EXPECT_EQ(package_of("Session.get", "/venv/site-packages/requests/sessions.py"), "requests");
  EXPECT_EQ(package_of("parse", "/app/node_modules/@babel/parser/lib/index.js"), "@babel/parser");
  EXPECT_EQ(package_of("run (app.py:12)"), "app.py");
  EXPECT_EQ(package_of("libc.so.6+0x2a1c0"), "libc.so.6");
  for (const char* name : {"malloc", "", ".", "a/", "::", "(anonymous)"}) EXPECT_EQ(package_of(name), "") << name;
}

}  // namespace
}  // namespace ingle
