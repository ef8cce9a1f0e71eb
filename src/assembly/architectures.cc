#include "assembly/architectures.h"

#include <array>

namespace ingle::assembly {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

// "xmm" of "xmm12", and nothing of a word that is not letters and then one or two digits.
std::string_view bank_of(std::string_view word) {
  const size_t letters = word.find_last_not_of("0123456789") + 1;
  return letters < word.size() && letters + 2 >= word.size() ? word.substr(0, letters) : std::string_view();
}

char x86_class(std::string_view word) {
  if (word.size() < 2) return 0;
  const auto is_word_register = [](std::string_view name) {
    return is_one_of(name, {"ax", "bx", "cx", "dx", "si", "di", "bp"});
  };
  const std::string_view bank = bank_of(word);
  if (bank == "r" || (word[0] == 'r' && is_word_register(word.substr(1)))) return 'q';
  if (word[0] == 'e' && is_word_register(word.substr(1))) return 'd';
  if (is_word_register(word)) return 'w';
  if (is_one_of(word, {"al", "bl", "cl", "dl", "ah", "bh", "ch", "dh", "sil", "dil", "bpl"})) return 'b';
  if (bank_of(word.substr(0, word.size() - 1)) == "r" && is_letter(word.back())) return word.back();
  return is_one_of(bank, {"xmm", "ymm", "zmm", "mm", "k"}) ? bank[0] : '\0';
}

char aarch64_class(std::string_view word) {
  const std::string_view bank = bank_of(word);
  if (word == "fp" || word == "lr") return 'x';
  return bank.size() == 1 && std::string_view("xwbhsdqvzp").find(bank[0]) != kNotFound ? bank[0] : '\0';
}

char riscv_class(std::string_view word) {
  const std::string_view bank = bank_of(word);
  if (word == "fp" || is_one_of(bank, {"a", "s", "t", "x"})) return 'x';
  return is_one_of(bank, {"f", "fa", "fs", "ft", "v"}) ? bank[0] : '\0';
}

bool is_riscv_branch(std::string_view mnemonic) {
  return is_one_of(mnemonic, {"beq", "bne", "blt", "bge", "bltu", "bgeu", "beqz", "bnez", "blez", "bgez", "bltz",
                              "bgtz", "bgt", "ble", "bgtu", "bleu"});
}

// kUnknown stands for the others, such as 32-bit Arm and POWER, whose mnemonics would pass for one of ours.
using Votes = std::array<size_t, 4>;

void vote(const Statement& statement, Votes& votes) {
  const auto add = [&](Architecture architecture, size_t count) { votes[static_cast<size_t>(architecture)] += count; };
  const std::string_view name = statement.mnemonic;
  if ((name.starts_with('j') && !is_one_of(name, {"j", "jr", "jal", "jalr"})) ||
      is_one_of(name, {"call", "callq", "retq", "endbr64", "lea", "leaq", "ud2"})) {
    add(Architecture::kX86, 2);
  } else if (name.starts_with("b.") || is_one_of(name, {"stp", "ldp", "adrp", "tbz", "tbnz", "br", "retaa"})) {
    add(Architecture::kAarch64, 2);
  } else if (name == "b" || name == "bl") {
    add(Architecture::kAarch64, 1);
  } else if (name.starts_with("c.") || (is_riscv_branch(name) && statement.operands.find(',') != kNotFound) ||
             is_one_of(name, {"addi", "addiw", "ld", "sd", "mv", "li", "auipc", "j", "jr", "jal", "jalr"})) {
    add(Architecture::kRiscV, 5);  // Its registers may be spelt as Arm's are.
  }
  // A target such as a0 or f10 is no register.
  const std::string_view operands = statement.operands;
  const bool ends_in_address = !statement.symbol.empty() && !statement.symbol_in_comment;
  for_tokens(operands.substr(0, operands.size() - (ends_in_address ? statement.last_operand().size() : 0)),
             [&](std::string_view word) {
               const std::string_view bank = bank_of(word);
               if (bank == "r") {
                 if (word.size() == 2 && word[1] < '8') add(Architecture::kUnknown, 4);
               } else if (x86_class(word) != 0 || word == "rsp" || word == "rip") {
                 add(Architecture::kX86, 1);
               } else if (is_one_of(bank, {"a", "t", "fa", "ft"}) || word == "ra" || word == "zero") {
                 add(Architecture::kRiscV, 1);
               } else if (bank == "w" || (bank == "x" && operands.find(", ") != kNotFound) || word == "xzr") {
                 add(Architecture::kAarch64, bank == "x" && operands.find('(') != kNotFound ? 0 : 1);
               }
             });
}

bool x86_is_indirect(const Statement& statement) {
  const std::string_view operand = statement.operands;
  return operand.find_first_of("*[(%:") != kNotFound || x86_class(operand) != 0;
}

// Whether it gives the stack frame up, so that what follows leaves the function.
bool ends_frame(const Statement& statement) {
  const std::string_view name = statement.mnemonic;
  if (name.starts_with("pop") || name.starts_with("leave") || name.starts_with("auti")) return true;
  if (name.find("add") != kNotFound)
    return statement.last_operand() == "%rsp" || is_one_of(statement.first_operand(), {"rsp", "sp"});
  return name.starts_with("ld") && statement.operands.find("[sp],") != kNotFound;
}

Flow x86_flow(const Statement& statement, const Statement& before) {
  const std::string_view name = statement.mnemonic;
  if (name.starts_with("jmp") || name.starts_with("ljmp")) {
    if (!x86_is_indirect(statement)) return Flow::kJump;
    return statement.operands.find("rip") != kNotFound || ends_frame(before) ? Flow::kTailCall : Flow::kIndirect;
  }
  if (name.starts_with('j') || name.starts_with("loop") || name.starts_with("xbegin")) return Flow::kBranch;
  if (name.starts_with("call") || name.starts_with("lcall")) return Flow::kCall;
  for (const std::string_view start : {"ret", "lret", "iret", "sysret", "sysexit"}) {
    if (name.starts_with(start)) return Flow::kReturn;
  }
  return name.starts_with("ud") || name == "hlt" || name == "int3" ? Flow::kStop : Flow::kNext;
}

Flow aarch64_flow(const Statement& statement, const Statement& before) {
  const std::string_view name = statement.mnemonic;
  if (is_one_of(name, {"b", "b.al", "b.nv"})) return Flow::kJump;
  if (name.starts_with("b.") || name.starts_with("bc.") || is_one_of(name, {"cbz", "cbnz", "tbz", "tbnz"}))
    return Flow::kBranch;
  if (name == "bl" || name.starts_with("blr")) return Flow::kCall;
  if (name == "br" || name.starts_with("bra")) {
    // The calling convention keeps these two registers for the way to another function.
    const bool leaves = is_one_of(statement.first_operand(), {"x16", "x17"}) || ends_frame(before);
    return leaves ? Flow::kTailCall : Flow::kIndirect;
  }
  if (name.starts_with("ret") || name.starts_with("eret")) return Flow::kReturn;
  return is_one_of(name, {"brk", "udf", "hlt"}) ? Flow::kStop : Flow::kNext;
}

Flow riscv_flow(const Statement& statement, const Statement& before) {
  const std::string_view name = plain_mnemonic(Architecture::kRiscV, statement);
  if (is_riscv_branch(name)) return Flow::kBranch;
  const bool links = !is_one_of(statement.first_operand(), {"zero", "x0"});
  if (name == "j" || name == "tail" || (name == "jal" && !links)) return Flow::kJump;
  if (name == "jal" || name == "call" || (name == "jalr" && links)) return Flow::kCall;
  if (name == "jr" || name == "jalr") {
    if (before.mnemonic == "auipc") return Flow::kTailCall;
    bool returns = false;
    for_tokens(statement.operands, [&](std::string_view word) { returns |= word == "ra" || word == "x1"; });
    return returns ? Flow::kReturn : ends_frame(before) ? Flow::kTailCall : Flow::kIndirect;
  }
  if (is_one_of(name, {"ret", "mret", "sret", "uret"})) return Flow::kReturn;
  return name == "ebreak" || name == "unimp" ? Flow::kStop : Flow::kNext;
}

bool size_is_implied(std::string_view stem, const Statement& statement) {
  if (is_one_of(stem, {"call", "ret", "jmp", "push", "pop", "leave"})) return true;
  const auto is_register = [](std::string_view operand) {
    return operand.starts_with('%') && operand.find_first_of(":()") == kNotFound;
  };
  return (is_register(statement.first_operand()) || is_register(statement.last_operand())) &&
         (stem.starts_with("cmov") ||
          is_one_of(stem,
                    {"mov", "add", "sub", "and",  "or",   "xor",   "cmp",    "test",    "lea",    "inc",  "dec", "neg",
                     "not", "shl", "shr", "sar",  "rol",  "ror",   "mul",    "imul",    "div",    "idiv", "adc", "sbb",
                     "bt",  "bsf", "bsr", "xchg", "xadd", "bswap", "movabs", "cmpxchg", "popcnt", "tzcnt"}));
}

// Some releases of GNU's disassembler write addi as add, and so on. The operands tell the two apart.
std::string_view riscv_mnemonic(std::string_view name) {
  if (name.starts_with("c.")) name.remove_prefix(2);
  if (is_one_of(name, {"addi", "andi", "ori", "xori", "slli", "srli", "srai", "slti"}))
    return name.substr(0, name.size() - 1);
  for (const std::string_view plain : {"addw", "sllw", "srlw", "sraw", "sltu"}) {
    if (name.size() == 5 && name.starts_with(plain.substr(0, 3)) && name[3] == 'i' && name[4] == plain[3]) return plain;
  }
  return name;
}

}  // namespace

std::string_view name_of(Architecture architecture) {
  constexpr std::array<std::string_view, 4> kNames = {"", "x86-64", "aarch64", "riscv"};
  return kNames[static_cast<size_t>(architecture)];
}

Architecture detect_architecture(std::span<const Statement> statements) {
  Votes votes{};
  for (const Statement& statement : statements) vote(statement, votes);
  return static_cast<Architecture>(std::max_element(votes.begin(), votes.end()) - votes.begin());
}

char register_class(Architecture architecture, std::string_view word) {
  switch (architecture) {
    case Architecture::kX86:
      return x86_class(word);
    case Architecture::kAarch64:
      return aarch64_class(word);
    case Architecture::kRiscV:
      return riscv_class(word);
    default:
      return bank_of(word) == "r" ? 'r' : '\0';
  }
}

Flow flow_of(Architecture architecture, const Statement& statement, const Statement& before) {
  switch (architecture) {
    case Architecture::kX86:
      return x86_flow(statement, before);
    case Architecture::kAarch64:
      return aarch64_flow(statement, before);
    case Architecture::kRiscV:
      return riscv_flow(statement, before);
    default:
      return statement.mnemonic == "ret" ? Flow::kReturn : Flow::kNext;
  }
}

bool has_direct_target(Architecture architecture, const Statement& statement, Flow flow) {
  if (flow != Flow::kCall) return flow == Flow::kBranch || flow == Flow::kJump;
  if (architecture == Architecture::kX86) return !x86_is_indirect(statement);
  return is_one_of(plain_mnemonic(architecture, statement), {"bl", "jal", "call"});
}

bool is_padding(const Statement& statement) {
  const std::string_view name = statement.mnemonic;
  if (name.starts_with("nop") || is_one_of(name, {"", "c.nop", "int3", "unimp", "c.unimp"})) return true;
  if (name.starts_with("xchg")) return statement.first_operand() == statement.last_operand();
  if (name == "udf") return statement.operands == "#0";
  return is_one_of(name, {"addi", "c.addi"}) && is_one_of(statement.first_operand(), {"zero", "x0"});
}

std::string_view plain_mnemonic(Architecture architecture, const Statement& statement) {
  const std::string_view name = statement.mnemonic;
  if (architecture == Architecture::kRiscV) return riscv_mnemonic(name);
  if (architecture == Architecture::kAarch64) return name == "b.cs" ? "b.hs" : name == "b.cc" ? "b.lo" : name;
  if (architecture != Architecture::kX86 || name.empty() || std::string_view("bwlq").find(name.back()) == kNotFound)
    return name;
  const std::string_view stem = name.substr(0, name.size() - 1);
  // The l of cmovl and the b of cmovb are conditions.
  return !is_one_of(stem, {"cmov", "cmovn"}) && size_is_implied(stem, statement) ? stem : name;
}

}  // namespace ingle::assembly
