// What is particular to each architecture: its registers, and the instructions that steer.
#pragma once

#include <span>
#include <string_view>

#include "assembly/instruction.h"
#include "assembly/syntax.h"

namespace ingle::assembly {

// By the registers and mnemonics of the statements.
Architecture detect_architecture(std::span<const Statement> statements);

// The same letter for registers that a compiler may use in each other's place, and 0 for any other word.
char register_class(Architecture architecture, std::string_view word);

// `before` is the statement in front of it, or an empty one. A call's callee is not looked at.
Flow flow_of(Architecture architecture, const Statement& statement, const Statement& before);

// Whether its last operand is the address that it goes to.
bool has_direct_target(Architecture architecture, const Statement& statement, Flow flow);

bool is_padding(const Statement& statement);

// One spelling where disassemblers have several: without RISC-V's mark of a compressed instruction, for example, or a
// size of AT&T's that the operands imply.
std::string_view plain_mnemonic(Architecture architecture, const Statement& statement);

}  // namespace ingle::assembly
