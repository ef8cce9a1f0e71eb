#include "assembly/testing/listings.h"

#include <fmt/core.h>

#include <array>

#include "assembly/syntax.h"

namespace ingle::testing {
namespace {

constexpr size_t kRegisters = 6;

// By architecture and kind. The arguments are two registers, a number, a target, and two that depend on the addresses.
constexpr std::array<std::array<std::string_view, 9>, 3> kSpellings = {{
    {"\tadd    ${2:#x},%{0}", "\tmov    {2:#x}(%{1}),%{0}", "\timul   %{1},%{0}", "\tmov    %{1},%{0}",
     "\tlea    {4:#x}(%rip),%{0}        # {5:x} <data>", "\tcall   {5:x} <g{2}>", "\tjne    {3:x} <f+0x10>",
     "\tjmp    {3:x} <f+0x10>", "\tret"},
    {"\tadd\t{0}, {0}, #{2:#x}", "\tldr\t{0}, [{1}, #{2}]", "\tmul\t{0}, {0}, {1}", "\tmov\t{0}, {1}",
     "\tadrp\t{0}, {5:x} <data>", "\tbl\t{5:x} <g{2}>", "\tcbnz\t{0}, {3:x} <f+0x10>", "\tb\t{3:x} <f+0x10>", "\tret"},
    {"\taddi\t{0},{0},{2}", "\tld\t{0},{2}({1})", "\tmul\t{0},{0},{1}", "\tmv\t{0},{1}", "\tauipc\t{0},{4:#x}",
     "\tjal\t{5:x} <g{2}>", "\tbne\t{0},{1},{3:x} <f+0x10>", "\tj\t{3:x} <f+0x10>", "\tret"},
}};

constexpr std::array<std::array<std::string_view, kRegisters>, 3> kNames = {{{"rax", "rbx", "rsi", "rbp", "r8", "r15"},
                                                                             {"x0", "x1", "x8", "x9", "x19", "x28"},
                                                                             {"a0", "a5", "s1", "s11", "t0", "t6"}}};

}  // namespace

std::map<std::string, lnt::Code> objdump_functions(std::string_view output) {
  std::map<std::string, lnt::Code> functions;
  lnt::Code* code = nullptr;
  for (const std::string_view line : split(output, '\n')) {
    const size_t colon = line.find(':');
    if (line.ends_with(">:")) {
      const std::string_view name = line.substr(line.find('<') + 1, line.size() - line.find('<') - 3);
      // LLVM lists the labels that RISC-V's relocations need.
      if (!name.starts_with(".L")) code = &(functions[std::string(name)] = {{"cycles"}});
    } else if (const auto address = assembly::parse_number(trim(line.substr(0, colon)), 16);
               address && code != nullptr) {
      code->instructions.push_back({*address, std::string(line.substr(colon + 1)), {1}});
    }
  }
  return functions;
}

lnt::Code code_of(const std::vector<std::string>& lines) {
  lnt::Code code{{"cycles"}};
  for (const std::string& line : lines) {
    const size_t bar = line.find('|');
    code.instructions.push_back({0x1000 + 4 * code.instructions.size(),
                                 line.substr(bar + 1),
                                 {bar == std::string::npos ? 0 : std::stod(line)}});
  }
  return code;
}

assembly::Disassembly analysed(const lnt::Code& code) {
  double sum = 0;
  for (const lnt::Instruction& instruction : code.instructions) sum += instruction.values[0];
  return assembly::analyse_counts("f", code, 0, 10 * sum, "count");
}

std::vector<Step> random_steps(std::mt19937& random, size_t length) {
  std::vector<Step> steps;
  for (size_t i = 0; i < length; ++i) {
    const auto kind = static_cast<Step::Kind>(random() % 4 == 0 ? random() % 9 : random() % 7);
    const size_t near = std::min(length - 1, i - std::min<size_t>(i, 12) + random() % 20);
    steps.push_back({kind, random() % kRegisters, random() % kRegisters,
                     kind >= Step::kBranch ? near : 8 * (random() % 6), random() % 3 == 0 ? random() % 100 : 0});
  }
  steps[0].kind = Step::kAdd;
  return steps;
}

lnt::Code rendered(const std::vector<Step>& steps, assembly::Architecture architecture, uint64_t start,
                   size_t rotation) {
  const size_t row = static_cast<size_t>(architecture) - 1;
  const auto name = [&](size_t number) { return kNames[row][(number + rotation) % kRegisters]; };
  lnt::Code code{{"cycles"}};
  for (const Step& step : steps) {
    code.instructions.push_back(
        {start + 4 * code.instructions.size(),
         fmt::format(fmt::runtime(kSpellings[row][step.kind]), name(step.first), name(step.second), step.number,
                     start + 4 * step.number, start % 4093, start / 2),
         {static_cast<double>(step.count)}});
  }
  return code;
}

}  // namespace ingle::testing
