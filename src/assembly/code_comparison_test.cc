#include "assembly/code_comparison.h"

#include <gtest/gtest.h>

#include <set>

#include "assembly/testing/listings.h"

namespace ingle::assembly {
namespace {

using testing::analysed;
using testing::code_of;
using testing::rendered;
using testing::Step;

CodeComparison compared(const lnt::Code& base, const lnt::Code& target) {
  return compare_code({analysed(base), analysed(target)}, Values::kCount);
}

std::string marks_of(const CodeComparison& comparison) {
  std::string marks;
  for (const CodeComparison::Row& row : comparison.rows) marks += "=~+-"[row.kind];
  return marks;
}

Architecture architecture_of(int round) { return static_cast<Architecture>(1 + round % 3); }

TEST(CodeComparison, MarksRows) {
  const CodeComparison comparison =
      compared(code_of({"push %rbx", "add $0x4,%rax", "mulss %xmm0,%xmm1", "shl %ecx", "ret"}),
               code_of({"push %r12", "nop", "add $0x10,%rax", "vmulps %ymm0,%ymm1,%ymm1", "ret"}));
  EXPECT_EQ(marks_of(comparison), "=+~~-=");
  EXPECT_EQ(comparison.counts, (std::array<size_t, 4>{2, 2, 0, 1}));
}

TEST(CodeComparison, ABranchToAnotherPlaceHasChanged) {
  const auto code = [](const std::string& target) {
    return code_of({"je " + target + " <f+0x8>", "inc %eax", "ret", "dec %eax", "ret", "neg %eax", "ret"});
  };
  EXPECT_EQ(marks_of(compared(code("100c"), code("1014"))), "~======");
}

TEST(CodeComparison, AVectorisedLoopGoesWithTheHotOneAndNotWithItsScalarCopy) {
  const CodeComparison comparison =
      compared(code_of({"xor %eax,%eax", "400|movss (%rdi),%xmm0", "400|addss %xmm0,%xmm1", "add $0x4,%rdi",
                        "cmp %rdi,%rsi", "jne 1004 <f+0x4>", "ret"}),
               code_of({"xor %eax,%eax", "100|movups (%rdi),%xmm0", "100|addps %xmm0,%xmm1", "add $0x10,%rdi",
                        "cmp %rdi,%rdx", "jne 1004 <f+0x4>", "2|movss (%rdi),%xmm0", "addss %xmm0,%xmm1",
                        "add $0x4,%rdi", "cmp %rdi,%rsi", "jne 1018 <f+0x18>", "ret"}));
  EXPECT_EQ(marks_of(comparison), "=~~~==+++++=");
  const CodeComparison::LoopChange& loop = comparison.loops.at(comparison.changed_loop);
  EXPECT_EQ(loop.at, (Pair{0, 0}));
  EXPECT_EQ(loop.delta, -600);
  EXPECT_TRUE(loop.code_changed);
  EXPECT_EQ((Pair{loop.first_row, loop.last_row}), (Pair{1, 5}));
}

TEST(CodeComparison, LoopsThatKeptTheirCodeStayTogetherWhenTheHeatMoves) {
  const auto code = [](const std::string& first, const std::string& second) {
    return code_of({first + "|inc %eax", "jne 1000 <f>", second + "|inc %rcx", "jne 1008 <f+0x8>", "ret"});
  };
  const CodeComparison comparison = compared(code("100", "1"), code("1", "300"));
  EXPECT_EQ(marks_of(comparison), "=====");
  const CodeComparison::LoopChange& loop = comparison.loops.at(comparison.changed_loop);
  EXPECT_EQ(loop.at, (Pair{1, 1}));
  EXPECT_FALSE(loop.code_changed);
}

TEST(CodeComparison, OneSideMayBeMissing) {
  const CodeComparison comparison =
      compare_code({std::nullopt, analysed(code_of({"7|inc %eax", "jne 1000 <f>", "ret"}))}, Values::kShare);
  EXPECT_EQ(marks_of(comparison), "+++");
  EXPECT_DOUBLE_EQ(comparison.delta, 0.1);
  EXPECT_DOUBLE_EQ(comparison.loops.at(comparison.changed_loop).delta, 0.1);
}

TEST(CodeComparison, RenamedRegistersAndMovedAddressesAreNoChange) {
  std::mt19937 random(2);
  for (int round = 0; round < 150; ++round) {
    const std::vector<Step> steps = testing::random_steps(random, 10 + random() % 200);
    const CodeComparison comparison = compared(rendered(steps, architecture_of(round), 0x10000, 0),
                                               rendered(steps, architecture_of(round), 0x7f0000 + 4 * random(), round));
    ASSERT_EQ(comparison.any_side().architecture, architecture_of(round));
    ASSERT_EQ(marks_of(comparison), std::string(steps.size(), '=')) << "round " << round;
    ASSERT_EQ(comparison.changed_loop, kNone) << "round " << round;
    for (const auto& block : comparison.blocks) ASSERT_EQ(block.at[0], block.at[1]);
  }
}

// Inserts or removes a step at each of `edits` places.
std::vector<Step> edited(const std::vector<Step>& steps, size_t edits, std::mt19937& random) {
  std::set<size_t> places;
  while (places.size() < edits) places.insert(1 + random() % (steps.size() - 2));
  std::vector<Step> result;
  std::vector<size_t> moved;
  for (size_t i = 0; i < steps.size(); ++i) {
    moved.push_back(result.size());
    if (places.contains(i) && random() % 2 == 0) continue;
    result.push_back(steps[i]);
    if (places.contains(i)) result.push_back({.kind = Step::kMultiply, .count = random() % 500});
  }
  for (Step& step : result) step.number = step.kind >= Step::kBranch ? moved[step.number] : step.number;
  return result;
}

void expect_each_once_in_order(const CodeComparison& comparison) {
  for (size_t side = 0; side < 2; ++side) {
    uint32_t next = 0;
    for (const CodeComparison::Row& row : comparison.rows) {
      if (row.at[side] == kNone) continue;
      ASSERT_EQ(row.at[side], next++);
    }
    EXPECT_EQ(next, comparison.sides[side]->instructions.size());
  }
}

TEST(CodeComparison, SwappingTheSidesMirrorsTheResult) {
  std::mt19937 random(3);
  for (int round = 0; round < 150; ++round) {
    const std::vector<Step> steps = testing::random_steps(random, 20 + random() % 100);
    const std::vector<Step> others =
        round % 5 == 0 ? testing::random_steps(random, steps.size()) : edited(steps, 8, random);
    const Both<lnt::Code> code = {rendered(steps, architecture_of(round), 0x10000, 0),
                                  rendered(others, architecture_of(round), 0x20000, 1)};
    const Both<CodeComparison> results = {compared(code[0], code[1]), compared(code[1], code[0])};
    Both<std::set<std::tuple<uint32_t, uint32_t, bool>>> rows;
    Both<std::vector<std::tuple<uint32_t, uint32_t, double, bool>>> loops;
    for (size_t i = 0; i < 2; ++i) {
      expect_each_once_in_order(results[i]);
      for (const auto& row : results[i].rows)
        rows[i].emplace(row.at[i], row.at[1 - i], row.kind == CodeComparison::kSame);
      for (const auto& loop : results[i].loops)
        loops[i].emplace_back(loop.at[i], loop.at[1 - i], i == 0 ? loop.delta : -loop.delta, loop.code_changed);
    }
    ASSERT_EQ(rows[0], rows[1]) << "round " << round;
    ASSERT_EQ(loops[0], loops[1]) << "round " << round;
    ASSERT_EQ(results[0].changed_loop, results[1].changed_loop) << "round " << round;
  }
}

TEST(CodeComparison, FindsAFewEditsInALongFunction) {
  constexpr size_t kEdits = 40;
  std::mt19937 random(4);
  std::vector<Step> steps = testing::random_steps(random, 20'000);
  for (const bool repeats : {false, true}) {
    for (size_t i = 0; repeats && i < steps.size(); ++i)
      steps[i] = {.kind = i % 3 == 0 ? Step::kLoad : Step::kAdd, .number = i % 7};
    const CodeComparison comparison = compared(rendered(steps, Architecture::kX86, 0x10000, 0),
                                               rendered(edited(steps, kEdits, random), Architecture::kX86, 0x90000, 2));
    expect_each_once_in_order(comparison);
    EXPECT_GE(comparison.counts[CodeComparison::kSame], steps.size() - 2 * kEdits);
  }
}

// Work that grows with the square of the length would never end here.
TEST(CodeComparison, AlignsAHugeFunction) {
  constexpr size_t kLength = 300'000;
  std::mt19937 random(5);
  Both<std::vector<Instruction>> sides;
  for (size_t i = 0; i < kLength; ++i) {
    const Instruction instruction{.shape = random() % 500};
    if (i % 100 != 7) sides[0].push_back(instruction);
    if (i % 100 != 50) sides[1].push_back(instruction);
  }
  const std::vector<Pair> pairs = align(sides[0], sides[1]);
  const auto is_same = [&](const Pair& pair) { return sides[0][pair[0]].shape == sides[1][pair[1]].shape; };
  EXPECT_GE(std::count_if(pairs.begin(), pairs.end(), is_same), kLength * 98 / 100);
}

}  // namespace
}  // namespace ingle::assembly
