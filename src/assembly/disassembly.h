// One function's instructions, with their control flow and their heat in one counter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assembly/control_flow.h"
#include "assembly/cost.h"

namespace ingle::assembly {

struct Disassembly {
  std::string name;
  std::string counter;
  std::string unit;
  Cost cost;
  Architecture architecture = Architecture::kUnknown;
  std::vector<Instruction> instructions;
  ControlFlow flow;

  // As the profile stores them. cost_at() makes a Cost of any of them.
  std::vector<double> instruction_weights;
  std::vector<double> block_weights;
  std::vector<double> loop_weights;
  std::vector<double> loop_self_weights;  // Without nested loops.
  Cost per_weight;

  Cost cost_at(double weight) const;

  // By its own weight. kNone if no loop has any.
  uint32_t hottest_loop() const;
};

// A function that lacks the counter has no heat.
Disassembly analyse(const lnt::Index& index, const lnt::Function& function, const lnt::Code& code,
                    std::string_view counter);

// For code whose values are counts, of which the whole profile has `total`. `counter` is a position in code.counters.
Disassembly analyse_counts(std::string name, const lnt::Code& code, size_t counter, double total, std::string unit);

}  // namespace ingle::assembly
