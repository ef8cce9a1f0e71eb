// Instruction-level profiles, as LLVM's LNT keeps them: totals, hot functions, and each function's disassembly.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ingle::lnt {

// What the values of functions and instructions are. Totals are always counts.
enum class Units : uint8_t {
  kCounts,
  kPercentages,  // A function's are of the total, and an instruction's of its function, as LNT's importer writes them.
};

// A counter over the whole profile.
struct Total {
  std::string name;
  uint64_t value = 0;

  bool operator==(const Total&) const = default;
};

// A counter of one function. It need not be among the totals.
struct Counter {
  std::string name;
  double value = 0;  // Finite. From version 2 it is exactly a float.

  bool operator==(const Counter&) const = default;
};

struct Function {
  std::string name;               // Any text, the empty one too.
  std::vector<Counter> counters;  // Sorted by name, and distinct.
  uint64_t length = 0;            // In instructions.

  bool operator==(const Function&) const = default;
};

// All but the instructions. Readers give valid UTF-8 throughout, which may hold control characters.
struct Index {
  std::string disassembly_format = "raw";
  std::vector<Total> counters;      // Sorted by name, and distinct.
  std::vector<Function> functions;  // Likewise.
  Units units = Units::kCounts;

  bool operator==(const Index&) const = default;
};

struct Instruction {
  uint64_t address = 0;
  std::string text;
  std::vector<double> values;  // One for each of Code::counters.

  bool operator==(const Instruction&) const = default;
};

// One function's disassembly, with its heat.
struct Code {
  std::vector<std::string> counters;  // From a reader, the names of the Function's counters in their order.
  std::vector<Instruction> instructions;

  bool operator==(const Code&) const = default;
};

struct Document {
  Index index;
  std::vector<Code> code;  // One for each of index.functions.

  bool operator==(const Document&) const = default;
};

// Positions in index.functions and code.counters.
std::optional<size_t> find_function(const Index& index, std::string_view name);
std::optional<size_t> find_counter(const Code& code, std::string_view counter);

std::optional<uint64_t> total_of(const Index& index, std::string_view counter);

// As it is stored, or 0 if the function lacks the counter.
double value_of(const Function& function, std::string_view counter);

// Of the totals and of every function: sorted, and distinct.
std::vector<std::string> counter_names(const Index& index);

// Positions in index.functions, in the order of LNT's API: by the sum of their counters descending, then by name.
std::vector<size_t> hottest_first(const Index& index);

// No byte of versions 1 and 2 states the units, so readers decide by this. docs/reference/lnt-format.md has the rules.
Units guess_units(const Index& index);

// These give the same whichever the units are. Shares are from 0 to 1. Where the counter has no total, percentages
// give no count and counts give no share of the profile.
std::optional<double> function_count(const Index& index, const Function& function, std::string_view counter);
std::optional<double> function_share(const Index& index, const Function& function, std::string_view counter);

// `value` is one of Instruction::values. The share is of the function.
std::optional<double> instruction_count(const Index& index, const Function& function, std::string_view counter,
                                        double value);
double instruction_share(const Index& index, const Function& function, std::string_view counter, double value);

// With the values that LNT's importer would write, and that LNT's pages expect. A counter that has no total is given
// the sum of its functions.
Document as_percentages(Document document);

}  // namespace ingle::lnt
