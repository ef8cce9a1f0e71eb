// Which instructions of two listings stand for each other.
#pragma once

#include <cstdint>
#include <vector>

#include "assembly/instruction.h"
#include "compare/both.h"

namespace ingle::assembly {

// Positions on the two sides. In a list of them both ascend.
using Pair = Both<uint32_t>;

// Pairs instructions of one shape, and between them those with one mnemonic or stem. No pair crosses one of `cuts`,
// each of which lies before its two positions. Takes near-linear time: the best alignment is found for up to a thousand
// instructions a side, or fewer in a huge function, and longer stretches are first divided at code that each side has
// once.
std::vector<Pair> align(const std::vector<Instruction>& base, const std::vector<Instruction>& target,
                        const std::vector<Pair>& cuts = {});

}  // namespace ingle::assembly
