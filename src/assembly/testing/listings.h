// Listings for tests: recorded, written out, or made up.
#pragma once

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "assembly/disassembly.h"

namespace ingle::testing {

// The functions in the output of objdump -d, by name. Each text is all that follows the address's colon.
std::map<std::string, lnt::Code> objdump_functions(std::string_view output);

// At the addresses 0x1000, 0x1004 and so on. "30|add ..." has the count 30.
lnt::Code code_of(const std::vector<std::string>& lines);

// As a tenth of a profile.
assembly::Disassembly analysed(const lnt::Code& code);

// Instructions for code_of(), which rendered() spells in the syntax of any architecture.
struct Step {
  enum Kind { kAdd, kLoad, kMultiply, kMove, kGlobal, kCall, kBranch, kJump, kReturn };

  Kind kind = kAdd;
  size_t first = 0;  // Registers.
  size_t second = 0;
  size_t number = 0;  // Of a branch or a jump, its target's position.
  size_t count = 0;
};

std::vector<Step> random_steps(std::mt19937& random, size_t length);

// Registers are renamed by `rotation`. Data lies elsewhere for each `start`.
lnt::Code rendered(const std::vector<Step>& steps, assembly::Architecture architecture, uint64_t start,
                   size_t rotation);

}  // namespace ingle::testing
