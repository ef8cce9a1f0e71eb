#include "compare/matching.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "compare/testing/sides.h"

namespace ingle {
namespace {

using testing::compared;
using testing::found_in;
using testing::matches_in;
using testing::Names;
using testing::runs_of;
using testing::source_is;
using testing::Stacks;

TEST(Matching, FollowsClosuresARenameAndAWrapper) {
  const Stacks base = {{"m;h.func1;sort", 300}, {"m;h.func2;hash", 200}, {"m;find;read", 100}, {"m;find", 50}};
  const Stacks target = {{"m;trace;h.func1;log", 90},
                         {"m;trace;h.func2;sort", 300},
                         {"m;trace;h.func3;hash", 200},
                         {"m;trace;locate;read", 100},
                         {"m;trace;locate", 50}};
  const Comparison result = compared(base, target);
  EXPECT_EQ(matches_in(result), (Names{"renumbered h.func1>h.func2", "renumbered h.func2>h.func3",
                                       "renamed find>locate", "inserted >trace"}));
  EXPECT_EQ(found_in(result), Names{"+log"});
}

TEST(Matching, PrefersAFunctionToTheClosureThatNowCallsIt) {
  const Stacks base = {{"m;info;advertise;write", 300}, {"m;info;parse", 200}};
  const Stacks target = {{"m;info;info.func1;packet;write", 300}, {"m;info;parse", 200}};
  EXPECT_EQ(matches_in(compared(base, target)), (Names{"renamed advertise>packet", "inserted >info.func1"}));
}

TEST(Matching, DoesNotTakeAnotherLibraryCallForAWrapper) {
  const Stacks base = {{"m;f;bytes.SplitN;bytes.Index", 300}, {"m;g", 200}};
  EXPECT_EQ(matches_in(compared(base, {{"m;f;bytes.Cut;bytes.Index", 100}, {"m;g", 200}})), Names{});
}

TEST(Matching, CanBeOverriddenOrSwitchedOff) {
  const Stacks base = {{"m;old;read", 100}, {"m;leaf", 30}};
  const Stacks target = {{"m;new;read", 100}, {"m;other", 300}};
  EXPECT_EQ(matches_in(compared(base, target)), Names{"renamed old>new"});
  EXPECT_EQ(matches_in(compared(base, target, {.matching = {.infer = false}})), Names{});
  EXPECT_EQ(matches_in(compared(base, target, {.matching = {.same = {{"leaf", "other"}}, .apart = {"old", "new"}}})),
            Names{"stated leaf>other"});
  const auto mistake = compare(runs_of({base}), runs_of({target}), {.matching = {.same = {{"leef", "other"}}}});
  EXPECT_EQ(mistake.error().message, "the base has no frame \"leef\"; did you mean leaf?");
}

TEST(Matching, KeepsALineApartFromAnotherThatTookItsNumber) {
  const Stacks base = {{"f (a.py:4);g (b.py:1)", 500}, {"f (a.py:7);h (b.py:9)", 200}, {"f (a.py:8)", 2}};
  const Stacks target = {{"f (a.py:7);g (b.py:1)", 500}, {"f (a.py:10);h (b.py:9)", 200}, {"f (a.py:11)", 3}};
  EXPECT_EQ(matches_in(compared(base, target)),
            (Names{"moved f (a.py:4)>f (a.py:7)", "moved f (a.py:7)>f (a.py:10)", "moved f (a.py:8)>f (a.py:11)"}));
}

TEST(Matching, SeesThroughAMinifierThatReusesItsNames) {
  const auto bundle = [](std::string_view hash, std::string_view names, int shift) {
    const auto frame = [&](size_t i) {
      return fmt::format("{} at app.{}.js:1:{}", names[i], hash, 400 * (i + 1) + shift);
    };
    return Stacks{{frame(0) + ";" + frame(1) + ";parse", 300},
                  {frame(0) + ";" + frame(2) + ";" + frame(3) + ";print", 300}};
  };
  const Comparison result = compared(bundle("cd418f2a", "abcd", 0), bundle("7a6591d5", "cabe", 57));
  EXPECT_EQ(result.matches.size(), 4U);
  for (const StackChange& stack : result.stacks) EXPECT_EQ(stack.base, stack.target) << join(stack.frames, ";");
}

TEST(Matching, TellsInliningFromANewCall) {
  const Stacks rest = {{"m;a", 200}, {"m;b;json.Marshal", 200}};
  const auto with = [&](Stacks more) { return more.insert(rest.begin(), rest.end()), more; };
  EXPECT_EQ(matches_in(compared(with({{"m;loop", 20}, {"m;loop;step", 100}}), with({{"m;loop", 115}}))),
            Names{"inlined step>"});
  EXPECT_EQ(matches_in(compared(rest, with({{"m;audit;json.Marshal", 100}}))), Names{});
}

TEST(Matching, TakesTheSourcesWordOverThatOfTheStacks) {
  const Stacks base = {{"f (a.py:2)", 100}, {"f (a.py:3)", 100}, {"seal (a.py:5)", 100}};
  const Stacks target = {{"f (a.py:2)", 100}, {"f (a.py:3)", 100}, {"count (a.py:6)", 100}};
  const Both<FindSource> sources = {
      source_is("def f():\n  one()\n  two()\ndef seal(row):\n  return cipher.encrypt(row, key)\n"),
      source_is("def f():\n  new()\n  one()\n  two()\ndef count(text):\n  yield from len(text.split())\n")};
  EXPECT_EQ(matches_in(compared(base, target)), Names{"renamed seal (a.py:5)>count (a.py:6)"});
  EXPECT_EQ(matches_in(compared(base, target, {.matching = {.sources = sources}})),
            Names{"moved f (a.py:2)>f (a.py:3)"});
}

TEST(Matching, FollowsAGoModuleToItsNextMajorVersion) {
  EXPECT_EQ(matches_in(compared({{"m;a.org/p.Read;gopkg.in/q%2ev1.scan", 2}},
                                {{"m;a.org/p/v2.Read;gopkg.in/q%2ev2.scan", 90}})),
            (Names{"respelt a.org/p.Read>a.org/p/v2.Read", "respelt gopkg.in/q%2ev1.scan>gopkg.in/q%2ev2.scan"}));
}

TEST(Matching, KnowsAMethodWhateverABundlerCallsItsObject) {
  const Stacks base = {{"t.get at a.js:1:400;pp$2.scan at b.js:5:1", 3}};
  const Stacks target = {{"get at a.js:1:900;pp.scan at b.js:9:1", 80}};
  EXPECT_EQ(matches_in(compared(base, target)), (Names{"respelt t.get at a.js:1:400>get at a.js:1:900",
                                                       "respelt pp$2.scan at b.js:5:1>pp.scan at b.js:9:1"}));
}

TEST(Matching, DoesNotMoveLightLinesOfAFileThatStoodStill) {
  const Stacks base = {{"f (a.py:2)", 900}, {"g (a.py:5)", 7}, {"g (a.py:6)", 3}};
  EXPECT_EQ(matches_in(compared(base, {{"f (a.py:2)", 900}, {"g (a.py:5)", 3}, {"g (a.py:6)", 7}})), Names{});
}

TEST(Matching, TellsCodeThatALibraryRunsFromAWrapper) {
  const Stacks base = {{"m;sync.Do;os.Open", 100}, {"m;sync.Do;os.Open;handle", 100}};
  const Stacks target = {
      {"m;sync.Do;os.Open", 100}, {"m;sync.Do;plugin;os.Open", 50}, {"m;sync.Do;trace;os.Open;handle", 100}};
  EXPECT_EQ(matches_in(compared(base, target)), Names{"inserted >trace"});
}

}  // namespace
}  // namespace ingle
