#include "assembly/control_flow.h"

#include <algorithm>
#include <array>

#include "assembly/syntax.h"

namespace ingle::assembly {
namespace {

using Instructions = std::vector<Instruction>;

bool passes_on(Flow flow) { return flow == Flow::kNext || flow == Flow::kCall || flow == Flow::kBranch; }

// Nops that follow a jump and that no branch leads to are a block of their own, so that what follows them starts one.
void find_blocks(const Instructions& instructions, ControlFlow& flow) {
  std::vector<bool> is_target(instructions.size());
  for (const Instruction& instruction : instructions) {
    if (instruction.target != kNone) is_target[instruction.target] = true;
  }
  flow.block_of.reserve(instructions.size());
  for (uint32_t i = 0; i < instructions.size(); ++i) {
    const Flow before = i == 0 ? Flow::kBranch : instructions[i - 1].flow;
    const bool in_padding = i > 0 && flow.blocks.back().is_padding;
    const bool is_padding = instructions[i].is_padding && !is_target[i] && (in_padding || !passes_on(before));
    const bool goes_on = in_padding ? is_padding : !is_target[i] && (before == Flow::kNext || before == Flow::kCall);
    if (!goes_on) flow.blocks.push_back({.first = i, .is_padding = is_padding});
    ++flow.blocks.back().length;
    flow.block_of.push_back(static_cast<uint32_t>(flow.blocks.size() - 1));
  }
}

Edge::Kind kind_of_exit(const Instruction& jump) {
  const auto [name, offset] = split_offset(jump.label);
  const bool is_cold_part = name.find(".cold") != std::string_view::npos;
  const bool is_bare_branch = jump.flow == Flow::kBranch && parse_number(name, 16);
  return offset.empty() && !is_cold_part && !is_bare_branch ? Edge::Kind::kTailCall : Edge::Kind::kOutside;
}

void add_edges(const Instructions& instructions, uint32_t block, ControlFlow& flow) {
  const Instruction& last = instructions[flow.blocks[block].last()];
  const auto add = [&](uint32_t to, Edge::Kind kind) { flow.edges.push_back({block, to, kind}); };
  if (last.target != kNone) {
    add(flow.block_of[last.target], last.flow == Flow::kJump ? Edge::Kind::kJump : Edge::Kind::kTaken);
  } else if (last.flow == Flow::kJump || last.flow == Flow::kBranch) {
    add(kNone, kind_of_exit(last));
  }
  if (last.flow == Flow::kReturn) add(kNone, Edge::Kind::kReturn);
  if (last.flow == Flow::kTailCall) add(kNone, Edge::Kind::kTailCall);
  if (passes_on(last.flow) && block + 1 < flow.blocks.size()) add(block + 1, Edge::Kind::kNext);
}

// A switch's table is not in the listing. Its cases are among the blocks that nothing leads to, so each of those is
// given to the last indirect jump before it, or else to the first.
void guess_cases(const Instructions& instructions, ControlFlow& flow) {
  std::vector<bool> is_reached(flow.blocks.size());
  for (const Edge& edge : flow.edges) {
    if (edge.to != kNone) is_reached[edge.to] = true;
  }
  const auto is_switch = [&](const Block& block) { return instructions[block.last()].flow == Flow::kIndirect; };
  const auto first = std::find_if(flow.blocks.begin(), flow.blocks.end(), is_switch);
  if (first == flow.blocks.end()) return;
  auto owner = static_cast<uint32_t>(first - flow.blocks.begin());
  std::vector<bool> has_cases(flow.blocks.size());
  for (uint32_t block = 0; block < flow.blocks.size(); ++block) {
    if (block != 0 && block != owner && !is_reached[block] && !flow.blocks[block].is_padding) {
      flow.edges.push_back({owner, block, Edge::Kind::kIndirect});
      has_cases[owner] = true;
    }
    if (is_switch(flow.blocks[block])) owner = block;
  }
  for (uint32_t block = 0; block < flow.blocks.size(); ++block) {
    if (is_switch(flow.blocks[block]) && !has_cases[block]) flow.edges.push_back({block, kNone, Edge::Kind::kIndirect});
  }
  std::stable_sort(flow.edges.begin(), flow.edges.end(), [](const Edge& a, const Edge& b) { return a.from < b.from; });
}

}  // namespace

std::string_view name_of(Edge::Kind kind) {
  constexpr std::array<std::string_view, 7> kNames = {"next",   "taken",     "jump",   "indirect",
                                                      "return", "tail-call", "outside"};
  return kNames[static_cast<size_t>(kind)];
}

ControlFlow find_control_flow(const Instructions& instructions) {
  ControlFlow flow;
  find_blocks(instructions, flow);
  for (uint32_t block = 0; block < flow.blocks.size(); ++block) {
    if (!flow.blocks[block].is_padding) add_edges(instructions, block, flow);
  }
  guess_cases(instructions, flow);
  find_loops(flow);
  return flow;
}

}  // namespace ingle::assembly
