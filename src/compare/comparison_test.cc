#include "compare/comparison.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "base/text.h"
#include "compare/difference_graph.h"
#include "compare/merging.h"
#include "compare/statistics.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

using Stacks = std::map<std::string, int64_t>;  // As folded text has them.
using Names = std::set<std::string>;

Runs runs_of(const std::vector<Stacks>& all, double work = 0, const std::string& type = "samples") {
  RunsBuilder runs;
  for (const Stacks& stacks : all) {
    ProfileBuilder out;
    out.samples().add_column({type, "count"});
    for (const auto& [stack, value] : stacks) {
      NodeId node = kRoot;
      for (const std::string_view name : split(stack, ';'))
        node = out.tree().child(node, out.tree().intern(Frame{.name = out.tree().intern(name)}));
      out.samples().add(out.samples().row({node}), 0, value);
    }
    Runs run = single_run(std::move(out).finish(), 0, std::to_string(&stacks - all.data()));
    run.set_work(work);
    EXPECT_TRUE(runs.add(std::move(run)));
  }
  return std::move(runs).finish();
}

Comparison compared(const Stacks& base, const Stacks& target, CompareOptions options = {}) {
  options.scale = Scale::kRaw;
  return compare(runs_of({base}), runs_of({target}), options).value();
}

Names matches_in(const Comparison& comparison) {
  Names names;
  for (const Match& match : comparison.matches)
    names.insert(fmt::format("{} {}>{}", name_of(match.kind), match.names[kBase], match.names[kTarget]));
  return names;
}

Names found_in(const Comparison& comparison) {
  Names names;
  for (const Finding& finding : comparison.findings) {
    if (finding.change.significant) names.insert((finding.change.delta() > 0 ? "+" : "-") + finding.function);
  }
  return names;
}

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

// Closures, lines and plain functions, with many that only one side has.
Stacks random_program(std::mt19937& random) {
  Stacks stacks;
  for (int count = 0; count < 25; ++count) {
    std::string stack = "main";
    for (auto depth = 1 + random() % 4; depth > 0; --depth) {
      const auto id = random() % 12;
      const auto place = 1 + random() % 4;
      stack += id < 3   ? fmt::format(";p.h{}.func{}", id, place)
               : id < 6 ? fmt::format(";f{} (a.py:{})", id, place)
                        : fmt::format(";g{}", id + place);
    }
    stacks[stack] += static_cast<int64_t>(1 + random() % 200);
  }
  return stacks;
}

TEST(Comparison, OfAProfileWithItselfHasNoChange) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Stacks stacks = random_program(random);
    const Comparison result = compared(stacks, stacks);
    EXPECT_EQ(matches_in(result), Names{}) << seed;
    EXPECT_EQ(found_in(result), Names{}) << seed;
    for (const StackChange& stack : result.stacks) EXPECT_EQ(stack.base, stack.target) << seed;
  }
}

TEST(Comparison, IsMirroredBySwappingTheSidesAndLosesNothing) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Both<Stacks> sides = {random_program(random), random_program(random)};
    Both<std::multiset<std::pair<double, double>>> values;
    Both<std::multiset<double>> findings;
    Both<std::set<Both<std::string>>> pairs;
    for (const size_t first : {kBase, kTarget}) {
      const Comparison result = compared(sides[first], sides[1 - first]);
      double sum = 0;
      for (const StackChange& stack : result.stacks) {
        values[first].insert(first == kBase ? std::pair(stack.base, stack.target)
                                            : std::pair(stack.target, stack.base));
        sum += stack.base;
      }
      for (const Finding& finding : result.findings)
        findings[first].insert(finding.change.delta() * (first == kBase ? 1 : -1));
      for (const Match& match : result.matches) pairs[first].insert({match.names[first], match.names[1 - first]});
      EXPECT_EQ(sum, result.sides[kBase].total) << seed;
    }
    EXPECT_EQ(values[kBase], values[kTarget]) << seed;
    EXPECT_EQ(findings[kBase], findings[kTarget]) << seed;
    EXPECT_EQ(pairs[kBase], pairs[kTarget]) << seed;
  }
}

TEST(Findings, NameTheOneResponsibleFrame) {
  const Stacks base = {{"m;a;work", 500}, {"m;b;work", 500}, {"m;c;x", 400}, {"m;c;y", 400}, {"m;d;fmt.Sprintf", 500}};
  const auto doubled = [&](const Names& stacks) {
    Stacks target = base;
    for (const std::string& stack : stacks) target[stack] *= 2;
    return found_in(compared(base, target));
  };
  EXPECT_EQ(doubled({"m;a;work", "m;b;work"}), Names{"+work"});
  EXPECT_EQ(doubled({"m;a;work"}), Names{"+a"});
  EXPECT_EQ(doubled({"m;c;x"}), Names{"+x"});
  EXPECT_EQ(doubled({"m;c;x", "m;c;y"}), Names{"+c"});
  EXPECT_EQ(doubled({"m;d;fmt.Sprintf"}), Names{"+d"});
}

TEST(Findings, DoNotChargeACallerWithAnotherFindingsChange) {
  const Stacks base = {{"m;a;parse", 4000}, {"m;b;parse", 4000}, {"m;a;print", 400}, {"m;c", 4000}};
  const Stacks target = {{"m;a;parse", 400}, {"m;b;parse", 400}, {"m;a;print", 40}, {"m;c", 4000}};
  EXPECT_EQ(found_in(compared(base, target)), (Names{"-parse", "-print"}));
}

TEST(Findings, LeaveOutAnOddRunAndSaySo) {
  const Stacks before = {{"m;parse", 2000}, {"m;tags", 500}};
  const Stacks after = {{"m;parse", 1000}, {"m;tags", 500}};
  const Stacks odd = {{"m;parse", 9000}, {"m;tags", 9000}};
  const Comparison result = *compare(runs_of({before, odd, before}), runs_of({after, after, after}), {Scale::kRaw});
  EXPECT_EQ(found_in(result), Names{"-parse"});
  EXPECT_EQ(result.sides[kBase].odd_runs, std::vector<std::string>{"1"});
  EXPECT_DOUBLE_EQ(result.findings[0].change.delta(), -3 * 1000);
  EXPECT_DOUBLE_EQ(result.total.base, 23'000);
  EXPECT_DOUBLE_EQ(result.usual_total->base, 3 * 2500);
}

TEST(Findings, TellMoreCallsFromDearerOnes) {
  const Runs base = runs_of({{{"m;same", 1000}, {"m;dearer", 1000}}}, 10);
  const Comparison result = *compare(base, runs_of({{{"m;same", 2000}, {"m;dearer", 6000}}}, 20), {Scale::kRaw});
  ASSERT_EQ(result.findings.size(), 2U);
  EXPECT_EQ(result.findings[0].function, "dearer");
  EXPECT_DOUBLE_EQ(result.findings[0].change.split->calls, 2000);
  EXPECT_DOUBLE_EQ(result.findings[0].change.split->per_call, 3000);
  EXPECT_DOUBLE_EQ(result.findings[1].change.split->calls, 1000);
  EXPECT_DOUBLE_EQ(result.findings[1].change.split->per_call, 0);
}

TEST(DifferenceGraph, KeepsWhatIsGoneInSight) {
  const Comparison result = compared({{"m;a", 500}, {"m;fmt.Old", 300}, {"m;b", 100}},
                                     {{"m;a", 505}, {"m;b", 400}, {"m;b;os.New", 50}}, {.wants_joint = true});
  for (const bool inverted : {false, true}) {
    const FlameGraph graph = difference_graph(result, {.shape = {.inverted = inverted}});
    std::map<std::string, std::tuple<double, double, int>> boxes;
    for (const FlameGraph::Box& box : graph.boxes)
      boxes[graph.names[box.name]] = {box.base_total, as_double(box.total), box.change};
    EXPECT_EQ(boxes["total"], std::tuple(900, 1855, 0));
    EXPECT_EQ(boxes["a"], std::tuple(500, 1005, 0));
    EXPECT_EQ(boxes["fmt.Old"], std::tuple(300, 300, -FlameGraph::kOneSided));
    EXPECT_EQ(boxes["os.New"], std::tuple(0, 50, FlameGraph::kOneSided));
  }
}

FindSource source_is(std::string_view text) {
  return [file = std::make_shared<const SourceText>(*SourceText::parse(text))](const FunctionClues& clues) {
    return FunctionSource{.text = file, .path = clues.file, .extent = file->extent(clues)};
  };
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

TEST(Listings, AreAlignedByTheSourceOrElseByMatching) {
  const Stacks base = {{"f (a.py:2);one", 100}, {"f (a.py:3);two", 200}};
  const Stacks target = {{"f (a.py:2);new", 50}, {"f (a.py:3);one", 100}, {"f (a.py:4);two", 300}};
  const Both<FindSource> sources = {source_is("def f():\n  one()\n  two()\n"),
                                    source_is("def f():\n  new()\n  one()\n  two()\n")};
  const auto rows_with = [&](const Both<FindSource>& found) {
    const Comparison result = compared(base, target, {.listed = {FunctionSearch("^f ")}, .listing_sources = found});
    std::string text;
    for (const auto& [lines, is_paired] : result.listings.at(0).rows)
      text += fmt::format("{}:{} {}:{}|", lines[0].number, lines[0].total, lines[1].number, lines[1].total);
    return text;
  };
  EXPECT_EQ(rows_with(sources), "1:0 1:0|0:0 2:50|2:100 3:100|3:200 4:300|");
  EXPECT_EQ(rows_with({nullptr, sources[kTarget]}), "0:0 1:0|0:0 2:50|2:100 3:100|3:200 4:300|");
  EXPECT_EQ(rows_with({}), "0:0 2:50|2:100 3:100|3:200 4:300|");
}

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

TEST(Findings, DoNotTakeDilutionForAChange) {
  const Stacks base = {{"m;a", 2000}, {"m;b", 2000}, {"m;c", 2000}, {"m;d", 2000}};
  Stacks target = base;
  target["m;c"] *= 3;
  EXPECT_EQ(found_in(*compare(runs_of({base}), runs_of({target}), {})), Names{"+c"});
}

// Each function's cost varies from run to run by three times what sampling alone would give.
std::vector<Stacks> noisy_runs(std::mt19937& random, double first_function) {
  std::vector<Stacks> runs(8);
  for (Stacks& run : runs) {
    for (int function = 0; function < 12; ++function) {
      std::poisson_distribution<int64_t> bursts(40 * (function == 0 ? first_function : 1));
      run[fmt::format("m;f{}", function)] = 9 * bursts(random);
    }
  }
  return runs;
}

TEST(Findings, AllowForRunsThatDifferByMoreThanChance) {
  int alarms = 0;
  int detected = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Runs base = runs_of(noisy_runs(random, 1));
    alarms += found_in(*compare(base, runs_of(noisy_runs(random, 1)), {})).empty() ? 0 : 1;
    detected += found_in(*compare(base, runs_of(noisy_runs(random, 1.5)), {})).contains("+f0") ? 1 : 0;
  }
  EXPECT_LE(alarms, 10);
  EXPECT_GE(detected, 85);
}

TEST(Gate, GoesByWorkAndNeverPassesBlind) {
  const auto verdict = [](int64_t base, int64_t target, double target_work, const CompareOptions& options) {
    return judge_gate(*compare(runs_of({{{"m;f", base}, {"m;g", 100'000}}}, 1),
                               runs_of({{{"m;f", target}, {"m;g", 100'000}}}, target_work), options),
                      0.05);
  };
  const Pattern f = *Pattern::compile("^f$");
  EXPECT_EQ(verdict(100'000, 120'000, 1, {}), Verdict::kRegressed);
  EXPECT_EQ(verdict(100'000, 107'000, 1, {}), Verdict::kPassed);
  EXPECT_EQ(verdict(100'000, 107'000, 1, {.filter = {.focus = f}}), Verdict::kRegressed);
  EXPECT_EQ(verdict(100'000, 120'000, 1.1, {.scale = Scale::kWork}), Verdict::kPassed);
  EXPECT_EQ(verdict(100, 100, 1, {.filter = {.focus = f}}), Verdict::kBlind);
  EXPECT_EQ(verdict(100, 20, 1, {.filter = {.focus = f}}), Verdict::kPassed);
}

TEST(Comparison, SaysWhyTwoSidesCannotBeCompared) {
  const Stacks shop = {{"main;a;b;c", 50}, {"main;d;e", 50}};
  const auto refusal = [&](const Runs& target, Scale scale) {
    return compare(runs_of({shop}), target, {scale}).error().message;
  };
  EXPECT_TRUE(refusal(runs_of({{}}), Scale::kShare).starts_with("the target has no samples"));
  EXPECT_TRUE(refusal(runs_of({shop}, 0, "bytes"), Scale::kShare).starts_with("the base measures \"samples\""));
  EXPECT_TRUE(refusal(runs_of({shop}), Scale::kRate).starts_with("the scale rate needs"));
  EXPECT_NE(refusal(runs_of({{{"main;p;q;r", 50}, {"main;s;t", 50}}}), Scale::kShare).find("different programs"),
            std::string::npos);
}

TEST(Statistics, GiveTheTabledValuesOfT) {
  EXPECT_NEAR(critical_t(0.05, 1), 12.706, 0.001);
  EXPECT_NEAR(critical_t(0.05, 18), 2.101, 0.001);
  EXPECT_NEAR(critical_t(0.01, 1000), 2.581, 0.001);
  EXPECT_NEAR(critical_t(0.05, 1e6), 1.960, 0.001);
}

}  // namespace
}  // namespace ingle
