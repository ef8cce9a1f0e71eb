// What stays of an instruction when it is compiled again with other registers, at another address.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assembly/instruction.h"
#include "assembly/syntax.h"

namespace ingle::assembly {

// Takes a function's instructions in their order.
class Shaper {
 public:
  explicit Shaper(Architecture architecture) : architecture_(architecture) {}

  // Sets the three hashes of an instruction, whose other fields are known.
  void shape(const Statement& statement, Instruction& instruction);

 private:
  bool numbers_are_addresses(const Statement& statement);
  uint64_t hash_operands(std::string_view operands, bool without_numbers, uint64_t address) const;

  Architecture architecture_;
  // The registers that hold the upper part of an address, to which a later instruction adds the lower.
  std::vector<std::string> upper_parts_;
};

}  // namespace ingle::assembly
