// A function's basic blocks, the edges between them, and its loops.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "assembly/instruction.h"

namespace ingle::assembly {

// A call does not end one, unless it never returns.
struct Block {
  uint32_t first = 0;
  uint32_t length = 0;
  uint32_t loop = kNone;    // The innermost that holds it.
  bool is_padding = false;  // Only nops, which nothing leads to.

  uint32_t last() const { return first + length - 1; }
};

struct Edge {
  enum class Kind : uint8_t {
    kNext,
    kTaken,
    kJump,
    kIndirect,  // If it leads anywhere, that is a guess: at a block that nothing else leads to.
    kReturn,
    kTailCall,
    kOutside,  // To the middle of other code, such as the function's own cold part.
  };

  uint32_t from = 0;
  uint32_t to = kNone;
  Kind kind = Kind::kNext;
  bool is_back = false;  // To the header of a loop that holds `from`.
};

std::string_view name_of(Edge::Kind kind);

// The counts and the extent include nested loops. Other code may lie between `first` and `last`.
struct Loop {
  uint32_t header = 0;  // A block.
  uint32_t parent = kNone;
  uint32_t depth = 1;
  uint32_t first = kNone;  // Instructions.
  uint32_t last = 0;
  uint32_t length = 0;
  bool is_irreducible = false;  // It can be entered elsewhere than at its header, so it is no natural loop.
};

struct ControlFlow {
  std::vector<Block> blocks;       // In the order of the instructions. The first is the entry.
  std::vector<Edge> edges;         // In the order of `from`.
  std::vector<Loop> loops;         // Each is followed by those within it, and neighbours are in the order of the code.
  std::vector<uint32_t> block_of;  // By instruction.

  uint32_t loop_of(size_t instruction) const { return blocks[block_of[instruction]].loop; }
};

// Takes near-linear time, and does not recurse.
ControlFlow find_control_flow(const std::vector<Instruction>& instructions);

// The last step of that: fills in the loops, Block::loop and Edge::is_back.
void find_loops(ControlFlow& flow);

}  // namespace ingle::assembly
