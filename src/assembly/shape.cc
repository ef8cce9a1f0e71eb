#include "assembly/shape.h"

#include "assembly/architectures.h"
#include "base/hash.h"
#include "compare/family.h"

namespace ingle::assembly {
namespace {

// Code that is linked for a fixed place holds the addresses of its data as plain numbers, which lie near its own.
bool is_absolute_address(uint64_t number, uint64_t own) {
  constexpr uint64_t kLowest = 0x400000;
  constexpr uint64_t kReach = uint64_t{64} << 20;
  const bool is_round = ((number + 1) & 0xffff) <= 1;
  return own >= kLowest && number >= kLowest && !is_round && std::max(number, own) - std::min(number, own) < kReach;
}

// GNU writes a negative number of 32 bits as unsigned, and LLVM does not.
uint64_t sign_extended(uint64_t number) { return number >> 31 == 1 ? number | ~uint64_t{UINT32_MAX} : number; }

// GNU writes 0x0(%rbp,%rbx,1) where LLVM writes (%rbp,%rbx).
bool is_implied(std::string_view x86_operands) {
  return x86_operands.starts_with(",1)") || x86_operands.starts_with("0x0(");
}

// An offset means that the symbol is only the nearest one before the target.
uint64_t hash_callee(std::string_view label) {
  const auto [name, offset] = split_offset(label);
  if (!offset.empty() || name.starts_with("*ABS*") || parse_number(name, 16)) return 0;
  return hash_bytes(without_clone_marks(name.substr(0, name.find('@'))));
}

std::string_view stem_of(std::string_view mnemonic, Flow flow) {
  if (flow == Flow::kBranch) return "branch";
  return mnemonic.substr(mnemonic.starts_with('v') ? 1 : 0, 3);
}

}  // namespace

void Shaper::shape(const Statement& statement, Instruction& instruction) {
  const std::string_view mnemonic = instruction.is_padding ? "nop" : plain_mnemonic(architecture_, statement);
  instruction.mnemonic = instruction.shape = hash_bytes(mnemonic);
  instruction.stem = hash_bytes(stem_of(mnemonic, instruction.flow));
  if (instruction.is_padding || instruction.flow == Flow::kReturn) return;

  std::string_view operands = statement.operands;
  const Flow flow = instruction.flow == Flow::kStop && !instruction.label.empty() ? Flow::kCall : instruction.flow;
  const bool ends_in_address = has_direct_target(architecture_, statement, flow) || mnemonic.starts_with("adr") ||
                               (!statement.symbol.empty() && !statement.symbol_in_comment);
  if (ends_in_address) operands.remove_suffix(statement.last_operand().size());
  const auto has_prefix = [&](std::string_view prefix) { return statement.prefixes.find(prefix) != std::string::npos; };
  instruction.shape =
      hash_words(instruction.mnemonic, hash_operands(operands, numbers_are_addresses(statement), instruction.address),
                 hash_callee(instruction.label), has_prefix("lock"), has_prefix("rep"));
}

bool Shaper::numbers_are_addresses(const Statement& statement) {
  if (architecture_ != Architecture::kAarch64 && architecture_ != Architecture::kRiscV) return false;
  const auto name_of_register = [&](std::string_view word) {
    const bool is_half = architecture_ == Architecture::kAarch64 && word.starts_with('w');
    return is_half ? 'x' + std::string(word.substr(1)) : std::string(word);
  };
  const std::string_view first = statement.first_operand();
  const bool makes_upper = statement.mnemonic == "adrp" || statement.mnemonic == "auipc";
  const bool is_call = statement.mnemonic == "jalr" || statement.mnemonic == "jr";
  bool uses_upper = false;
  for_tokens(std::string_view(statement.operands).substr(is_call ? 0 : first.size()), [&](std::string_view word) {
    uses_upper |= word == "gp" || std::find(upper_parts_.begin(), upper_parts_.end(), word) != upper_parts_.end();
  });
  const bool only_reads = statement.mnemonic.starts_with("st") || statement.mnemonic.starts_with("cm") ||
                          is_one_of(statement.mnemonic, {"sd", "sw", "sh", "sb"});
  if (!only_reads) std::erase(upper_parts_, name_of_register(first));
  if (makes_upper && (first == "ra" || register_class(architecture_, first) != 0)) upper_parts_.emplace_back(first);
  return makes_upper || uses_upper || statement.symbol_in_comment;
}

uint64_t Shaper::hash_operands(std::string_view operands, bool without_numbers, uint64_t address) const {
  const bool is_x86 = architecture_ == Architecture::kX86;
  const std::string lowered = to_lower(operands);
  const std::string_view text = lowered;
  uint64_t hash = 0;
  bool is_negative = false;
  std::string_view last_word;
  for_tokens(text, [&](std::string_view token) {
    // The disassemblers differ in these.
    if (is_one_of(token, {"-", "+", "#", "%"})) {
      is_negative |= token == "-";
      return;
    }
    const size_t at = token.data() - text.data();
    if (is_x86 && (is_implied(text.substr(at)) || (at > 0 && token == "1" && is_implied(text.substr(at - 1))))) return;
    if (token == "cs" || token == "cc") token = token == "cs" ? "hs" : "lo";
    const std::optional<uint64_t> number = is_digit(token[0]) ? parse_number(token, 10) : std::nullopt;
    if (number) {
      const uint64_t value = is_negative ? 0 - *number : *number;
      const std::string_view after = text.substr(at + token.size());
      const bool moves =
          without_numbers ||
          (is_x86 && (after.starts_with("(%rip") || last_word == "rip" || is_absolute_address(value, address)));
      if (!moves) hash = hash_words(hash, 1, sign_extended(value));
    } else {
      const char kind = register_class(architecture_, token);
      hash = kind != 0 ? hash_words(hash, 2, kind) : hash_words(hash, 3, hash_bytes(token));
    }
    is_negative = false;
    last_word = token;
  });
  return hash;
}

}  // namespace ingle::assembly
