#include "assembly/code_comparison.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "assembly/correspondence.h"

namespace ingle::assembly {
namespace {

using Sides = Both<const Disassembly*>;

// Ties have to be broken one way or the other. Working on the sides in this order breaks them alike after a swap.
bool comes_first(const Disassembly& a, const Disassembly& b) {
  if (a.instructions.size() != b.instructions.size()) return a.instructions.size() < b.instructions.size();
  for (size_t i = 0; i < a.instructions.size(); ++i) {
    const auto key = [i](const Disassembly& code) {
      return std::tie(code.instructions[i].shape, code.instructions[i].target, code.instruction_weights[i]);
    };
    if (key(a) != key(b)) return key(a) < key(b);
  }
  return true;
}

class Comparer {
 public:
  Comparer(const Sides& sides, Values values)
      : sides_(sides), values_(values), found_(correspond(*sides[0], *sides[1])) {}

  // With rows in no order yet.
  void fill(CodeComparison& result) const {
    Both<std::vector<bool>> changed = {std::vector<bool>(sides_[0]->flow.loops.size()),
                                       std::vector<bool>(sides_[1]->flow.loops.size())};
    for (const Pair& at : found_.instructions.list()) {
      result.rows.push_back({at, kind_of(at)});
      if (result.rows.back().kind == CodeComparison::kSame && stays_in_loop(at)) continue;
      for (size_t side = 0; side < 2; ++side) {
        if (at[side] == kNone || sides_[side]->instructions[at[side]].is_padding) continue;
        if (const uint32_t loop = sides_[side]->flow.loop_of(at[side]); loop != kNone) changed[side][loop] = true;
      }
    }
    for (const Pair& at : found_.blocks.list()) result.blocks.push_back({at, delta(at, &Disassembly::block_weights)});
    for (const Pair& at : found_.loops.list()) {
      const bool code_changed = at[0] == kNone || at[1] == kNone || changed[0][at[0]] || changed[1][at[1]];
      result.loops.push_back({at, delta(at, &Disassembly::loop_self_weights), code_changed});
    }
  }

 private:
  CodeComparison::Kind kind_of(const Pair& at) const {
    if (at[0] == kNone || at[1] == kNone) return at[0] == kNone ? CodeComparison::kAdded : CodeComparison::kRemoved;
    const Instruction& first = sides_[0]->instructions[at[0]];
    const Instruction& second = sides_[1]->instructions[at[1]];
    const bool is_same = first.shape == second.shape && !go_apart({first.target, second.target});
    return is_same ? CodeComparison::kSame : CodeComparison::kChanged;
  }

  // Whether two branches lead to places that both sides have, and not to the same.
  bool go_apart(const Pair& targets) const {
    if (targets[0] == kNone || targets[1] == kNone) return targets[0] != targets[1];
    const Pair blocks = {sides_[0]->flow.block_of[targets[0]], sides_[1]->flow.block_of[targets[1]]};
    const Partners& partners = found_.instructions;
    return partners.of[0][targets[0]] != targets[1] && found_.blocks.of[0][blocks[0]] != blocks[1] &&
           partners.of[0][targets[0]] != kNone && partners.of[1][targets[1]] != kNone;
  }

  bool stays_in_loop(const Pair& at) const {
    const Pair loops = {sides_[0]->flow.loop_of(at[0]), sides_[1]->flow.loop_of(at[1])};
    return loops[0] == kNone || loops[1] == kNone ? loops[0] == loops[1] : found_.loops.of[0][loops[0]] == loops[1];
  }

  double delta(const Pair& at, std::vector<double> Disassembly::*weights) const {
    const auto value = [&](size_t side) {
      if (at[side] == kNone) return 0.0;
      const Cost cost = sides_[side]->cost_at((sides_[side]->*weights)[at[side]]);
      return values_ == Values::kCount ? cost.count.value_or(0) : cost.share * sides_[side]->cost.share;
    };
    return change_between(value(0), value(1));
  }

  Sides sides_;
  Values values_;
  Correspondence found_;
};

void mirror(CodeComparison& result) {
  const auto turn = [](auto& change) {
    std::swap(change.at[0], change.at[1]);
    change.delta = 0 - change.delta;
  };
  std::for_each(result.blocks.begin(), result.blocks.end(), turn);
  std::for_each(result.loops.begin(), result.loops.end(), turn);
  for (CodeComparison::Row& row : result.rows) {
    std::swap(row.at[0], row.at[1]);
    if (row.at[0] == kNone || row.at[1] == kNone)
      row.kind = row.at[0] == kNone ? CodeComparison::kAdded : CodeComparison::kRemoved;
  }
}

// Between two pairs, what was removed comes before what was added. Returns the row of each instruction.
Both<std::vector<uint32_t>> order_rows(const Sides& sides, CodeComparison& result) {
  std::vector<CodeComparison::Row> by_base(sides[0]->instructions.size());
  for (const CodeComparison::Row& row : result.rows) {
    if (row.at[0] != kNone) by_base[row.at[0]] = row;
  }
  result.rows.clear();
  Both<std::vector<uint32_t>> row_of;
  const auto add = [&](const CodeComparison::Row& row) {
    const size_t shown = row.at[0] == kNone ? 1 : 0;
    if (!sides[shown]->instructions[row.at[shown]].is_padding) ++result.counts[row.kind];
    for (size_t side = 0; side < 2; ++side) {
      if (row.at[side] != kNone) row_of[side].push_back(static_cast<uint32_t>(result.rows.size()));
    }
    result.rows.push_back(row);
  };
  const auto add_new_until = [&](size_t end) {
    while (row_of[1].size() < end) add({{kNone, static_cast<uint32_t>(row_of[1].size())}, CodeComparison::kAdded});
  };
  for (const CodeComparison::Row& row : by_base) {
    if (row.at[1] != kNone) add_new_until(row.at[1]);
    add(row);
  }
  add_new_until(sides[1]->instructions.size());
  return row_of;
}

void place_loops(const Sides& sides, const Both<std::vector<uint32_t>>& row_of, CodeComparison& result) {
  for (CodeComparison::LoopChange& change : result.loops) {
    change.first_row = kNone;
    for (size_t side = 0; side < 2; ++side) {
      if (change.at[side] == kNone) continue;
      const Loop& loop = sides[side]->flow.loops[change.at[side]];
      change.first_row = std::min(change.first_row, row_of[side][loop.first]);
      change.last_row = std::max(change.last_row, row_of[side][loop.last]);
    }
  }
}

void rank_loops(CodeComparison& result) {
  constexpr double kLeastPartOfLargest = 0.25;
  auto& loops = result.loops;
  std::stable_sort(loops.begin(), loops.end(),
                   [](const auto& a, const auto& b) { return std::abs(a.delta) > std::abs(b.delta); });
  const auto rewritten = std::find_if(loops.begin(), loops.end(), [](const auto& loop) { return loop.code_changed; });
  if (rewritten != loops.end() && std::abs(rewritten->delta) >= kLeastPartOfLargest * std::abs(loops[0].delta)) {
    result.changed_loop = static_cast<uint32_t>(rewritten - loops.begin());
  } else if (!loops.empty() && loops[0].delta != 0) {
    result.changed_loop = 0;
  }
}

}  // namespace

std::string_view name_of(CodeComparison::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"same", "changed", "added", "removed"};
  return kNames[kind];
}

CodeComparison compare_code(Both<std::optional<Disassembly>> sides, Values values) {
  CodeComparison result{.sides = std::move(sides)};
  const Disassembly nothing{.cost = {0, 0}};
  const Disassembly& base = result.sides[kBase] ? *result.sides[kBase] : nothing;
  const Disassembly& target = result.sides[kTarget] ? *result.sides[kTarget] : nothing;
  result.values = base.cost.count && target.cost.count ? values : Values::kShare;
  result.delta = result.values == Values::kCount ? change_between(*base.cost.count, *target.cost.count)
                                                 : change_between(base.cost.share, target.cost.share);

  const Sides given = {&base, &target};
  const bool in_order = comes_first(base, target);
  Comparer(in_order ? given : Sides{&target, &base}, result.values).fill(result);
  if (!in_order) mirror(result);
  place_loops(given, order_rows(given, result), result);
  rank_loops(result);
  return result;
}

}  // namespace ingle::assembly
