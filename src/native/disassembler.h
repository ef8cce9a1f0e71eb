// Machine code as text, by way of LLVM's library, which is loaded on first use.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "native/binary.h"

namespace ingle::native {

struct Instruction {
  uint64_t address = 0;
  uint32_t size = 0;
  std::string text;  // As llvm-objdump has it, with single spaces: "jne 0x1360 <sum+0x40>". Or "(bad)".
};

// The instructions cover the function without a gap. Any thread may call it.
//
// Fails with kUnavailable, and says what to install, if there is no libLLVM; with kBadInput if the binary has no code
// there, or is for another machine than x86, AArch64 and RISC-V; and with kTooLarge past kMaxFunctionBytes.
Result<std::vector<Instruction>> disassemble(const Binary& binary, const Symbol& function);

}  // namespace ingle::native
