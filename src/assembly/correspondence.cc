#include "assembly/correspondence.h"

#include <algorithm>
#include <map>

#include "compare/line_diff.h"

namespace ingle::assembly {
namespace {

using Sides = Both<const Disassembly*>;

// What part of two loops' own instructions must be the same for them to be one loop for certain, and how many must be
// paired at all for them to be one if nothing speaks against it.
constexpr double kSureLikeness = 0.7;
constexpr double kLeastLikeness = 0.3;
constexpr double kHotShare = 0.05;  // Of its function, so there are 20 hot loops at most.
constexpr size_t kMostHotLoops = 20;
constexpr double kLeastHeatRatio = 0.25;

struct Candidate {
  Pair pair;
  double score = 0;
};

void sort_best_first(std::vector<Candidate>& candidates) {
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const auto& a, const auto& b) { return a.score > b.score; });
}

// Joins the free blocks or loops that `pairs` connect most. `part_of(side, instruction)` may be kNone.
template <class PartOf>
void join_by_votes(const Sides& sides, const std::vector<Pair>& pairs, PartOf part_of, double least, Partners& parts) {
  Both<std::vector<uint32_t>> sizes;
  for (size_t side = 0; side < 2; ++side) {
    sizes[side].resize(parts.of[side].size());
    for (uint32_t i = 0; i < sides[side]->instructions.size(); ++i) {
      if (part_of(side, i) != kNone && !sides[side]->instructions[i].is_padding) ++sizes[side][part_of(side, i)];
    }
  }
  std::map<Pair, uint32_t> votes;
  for (const Pair& pair : pairs) {
    const Pair both = {part_of(0, pair[0]), part_of(1, pair[1])};
    if (both[0] != kNone && both[1] != kNone) votes[both] += sides[0]->instructions[pair[0]].is_padding ? 0 : 1;
  }
  std::vector<Candidate> candidates;
  for (const auto& [pair, count] : votes) {
    const uint32_t size = sizes[0][pair[0]] + sizes[1][pair[1]];
    candidates.push_back({pair, size == 0 ? 1 : 2.0 * count / size});
  }
  sort_best_first(candidates);
  for (const Candidate& candidate : candidates) {
    if (candidate.score >= least && parts.are_free(candidate.pair)) parts.join(candidate.pair);
  }
}

std::vector<Pair> of_one_shape(const Sides& sides, std::vector<Pair> pairs) {
  std::erase_if(pairs, [&](const Pair& pair) {
    return sides[0]->instructions[pair[0]].shape != sides[1]->instructions[pair[1]].shape;
  });
  return pairs;
}

double own_share(const Disassembly& code, uint32_t loop) { return code.cost_at(code.loop_self_weights[loop]).share; }

// The sorted stems of each hot loop whose partner, if it has one, is far colder.
std::map<uint32_t, Shingles> loose_hot_loops(const Sides& sides, size_t side, const Partners& loops) {
  const Disassembly& code = *sides[side];
  std::map<uint32_t, Shingles> found;
  for (uint32_t loop = 0; loop < code.flow.loops.size() && found.size() < kMostHotLoops; ++loop) {
    const double share = own_share(code, loop);
    const uint32_t partner = loops.of[side][loop];
    if (share >= kHotShare && (partner == kNone || own_share(*sides[1 - side], partner) < kLeastHeatRatio * share))
      found.try_emplace(loop);
  }
  for (size_t i = 0; i < code.instructions.size(); ++i) {
    const auto entry = found.find(code.flow.loop_of(i));
    if (entry != found.end() && !code.instructions[i].is_padding) entry->second.push_back(code.instructions[i].stem);
  }
  for (auto& [loop, stems] : found) std::sort(stems.begin(), stems.end());
  return found;
}

// Returns the new pairs, best first. Two loops that both kept their code are never joined, however the heat moved.
std::vector<Pair> join_hot_loops(const Sides& sides, Partners& loops) {
  const Both<std::map<uint32_t, Shingles>> hot = {loose_hot_loops(sides, 0, loops), loose_hot_loops(sides, 1, loops)};
  std::vector<Candidate> candidates;
  for (const auto& [first, first_stems] : hot[0]) {
    for (const auto& [second, second_stems] : hot[1]) {
      const Both<double> shares = {own_share(*sides[0], first), own_share(*sides[1], second)};
      const double heat = std::min(shares[0], shares[1]) / std::max(shares[0], shares[1]);
      const double likeness = text_likeness(first_stems, second_stems);
      if ((loops.of[0][first] == kNone || loops.of[1][second] == kNone) && heat + likeness >= 0.8)
        candidates.push_back({{first, second}, heat + likeness});
    }
  }
  sort_best_first(candidates);
  std::vector<Pair> joined;
  for (const Candidate& candidate : candidates) {
    const auto overlaps = [&](const Pair& pair) {
      return pair[0] == candidate.pair[0] || pair[1] == candidate.pair[1];
    };
    if (std::any_of(joined.begin(), joined.end(), overlaps)) continue;
    loops.join(candidate.pair);
    joined.push_back(candidate.pair);
  }
  return joined;
}

// At the starts and ends of the loops, as far as those lie in one order on both sides.
std::vector<Pair> cuts_around(const Sides& sides, const std::vector<Pair>& loops) {
  std::vector<Pair> cuts;
  for (const Pair& pair : loops) {
    const Loop& first = sides[0]->flow.loops[pair[0]];
    const Loop& second = sides[1]->flow.loops[pair[1]];
    for (const Pair& cut : {Pair{first.first, second.first}, Pair{first.last + 1, second.last + 1}}) {
      const auto crosses = [&](const Pair& other) {
        return (other[0] < cut[0] && other[1] > cut[1]) || (other[0] > cut[0] && other[1] < cut[1]);
      };
      if (std::none_of(cuts.begin(), cuts.end(), crosses)) cuts.push_back(cut);
    }
  }
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

// A loop that moved past much other code would tear the rest apart, and stays where it is.
void realign(const Sides& sides, const std::vector<Pair>& loops, std::vector<Pair>& pairs) {
  constexpr size_t kAffordableLoss = 48;
  std::vector<Pair> other = align(sides[0]->instructions, sides[1]->instructions, cuts_around(sides, loops));
  const size_t before = of_one_shape(sides, pairs).size();
  if (of_one_shape(sides, other).size() + std::max(kAffordableLoss, before / 4) >= before) pairs = std::move(other);
}

void join_parents(const Sides& sides, Partners& loops) {
  for (size_t loop = loops.of[0].size(); loop-- > 0;) {
    if (loops.of[0][loop] == kNone) continue;
    const Pair parents = {sides[0]->flow.loops[loop].parent, sides[1]->flow.loops[loops.of[0][loop]].parent};
    if (parents[0] != kNone && parents[1] != kNone && loops.are_free(parents)) loops.join(parents);
  }
}

}  // namespace

void Partners::join(Pair pair) {
  for (size_t side = 0; side < 2; ++side) {
    if (const uint32_t earlier = of[side][pair[side]]; earlier != kNone) of[1 - side][earlier] = kNone;
  }
  of[0][pair[0]] = pair[1];
  of[1][pair[1]] = pair[0];
}

std::vector<Pair> Partners::list() const {
  std::vector<Pair> pairs;
  for (uint32_t i = 0; i < of[0].size(); ++i) pairs.push_back({i, of[0][i]});
  for (uint32_t i = 0; i < of[1].size(); ++i) {
    if (of[1][i] == kNone) pairs.push_back({kNone, i});
  }
  return pairs;
}

Correspondence correspond(const Disassembly& base, const Disassembly& target) {
  const Sides sides = {&base, &target};
  Correspondence result{{base.instructions.size(), target.instructions.size()},
                        {base.flow.blocks.size(), target.flow.blocks.size()},
                        {base.flow.loops.size(), target.flow.loops.size()}};
  const auto loop_of = [&](size_t side, uint32_t instruction) { return sides[side]->flow.loop_of(instruction); };
  const auto block_of = [&](size_t side, uint32_t instruction) { return sides[side]->flow.block_of[instruction]; };

  std::vector<Pair> pairs = align(base.instructions, target.instructions);
  join_by_votes(sides, of_one_shape(sides, pairs), loop_of, kSureLikeness, result.loops);
  if (const std::vector<Pair> hot = join_hot_loops(sides, result.loops); !hot.empty()) realign(sides, hot, pairs);
  join_by_votes(sides, pairs, loop_of, kLeastLikeness, result.loops);
  join_parents(sides, result.loops);
  join_by_votes(sides, pairs, block_of, kLeastLikeness, result.blocks);
  for (const Pair& pair : pairs) result.instructions.join(pair);
  return result;
}

}  // namespace ingle::assembly
