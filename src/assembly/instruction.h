// What a disassembler's text says about each instruction of a function.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lnt/model.h"

namespace ingle::assembly {

// In place of the position of an instruction, a block or a loop.
inline constexpr uint32_t kNone = UINT32_MAX;

enum class Architecture : uint8_t { kUnknown, kX86, kAarch64, kRiscV };

// "x86-64", "aarch64", "riscv", or empty.
std::string_view name_of(Architecture architecture);

// Where control goes after an instruction.
enum class Flow : uint8_t {
  kNext,
  kCall,
  kBranch,    // To its target, or on.
  kJump,      // To its target.
  kIndirect,  // To an address that it computes, as in a switch.
  kTailCall,  // The same, where that address is evidently another function's.
  kReturn,
  kStop,  // A trap, or a call that never returns.
};

struct Instruction {
  uint64_t address = 0;
  std::string text;   // For people: with no tabs, encoding or markup, and with symbols demangled.
  std::string label;  // Of a target outside the function: its symbol with any offset, or else its address.
  // Hashes that are equal for instructions that are ever less alike: all but registers and addresses, the mnemonic,
  // and the mnemonic's stem, which mulss and vmulps share.
  uint64_t shape = 0;
  uint64_t mnemonic = 0;
  uint64_t stem = 0;
  uint32_t target = kNone;  // The instruction that a branch or jump goes to.
  Flow flow = Flow::kNext;
  bool is_padding = false;  // Any kind of nop, or a line with no instruction.
};

struct Decoded {
  Architecture architecture = Architecture::kUnknown;
  std::vector<Instruction> instructions;
};

// Takes the text of GNU's and LLVM's disassemblers. What it does not know, it takes for an instruction that passes on
// to the next. Texts and labels are cut at 4,096 bytes, or sooner in a function of over 24,000 instructions.
Decoded decode(const lnt::Code& code);

}  // namespace ingle::assembly
