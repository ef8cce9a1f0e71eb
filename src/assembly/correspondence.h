// Which instructions, blocks and loops of two builds of a function stand for each other.
#pragma once

#include <vector>

#include "assembly/alignment.h"
#include "assembly/disassembly.h"

namespace ingle::assembly {

// For each side, and each of its parts, the other side's part or kNone.
struct Partners {
  Both<std::vector<uint32_t>> of;

  Partners(size_t base_size, size_t target_size) : of{std::vector(base_size, kNone), std::vector(target_size, kNone)} {}

  bool are_free(Pair pair) const { return of[0][pair[0]] == kNone && of[1][pair[1]] == kNone; }

  // Earlier partners of the two become free.
  void join(Pair pair);

  // Every part once: those of the base in order, and then those that only the target has.
  std::vector<Pair> list() const;
};

struct Correspondence {
  Partners instructions;  // They ascend on both sides.
  Partners blocks;
  Partners loops;
};

// Loops go by their code. A hot loop that was rewritten goes with the one that now has its heat, and the two are
// aligned with each other, even if a cold copy of the old one is still there, as after vectorising.
Correspondence correspond(const Disassembly& base, const Disassembly& target);

}  // namespace ingle::assembly
