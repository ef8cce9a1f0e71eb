#include "made_blob.h"

#include <fmt/core.h>

#include <array>
#include <random>

#include "lnt/writer.h"

namespace ingle::bench {
namespace {

constexpr size_t kInstructions = 1'000'000;
constexpr std::array kCounters = {"branch-misses", "cache-misses", "cycles", "instructions"};
constexpr std::array kOperations = {"mov", "mov", "mov", "lea", "add", "sub", "cmp", "xor", "imul", "test"};
constexpr std::array kRegisters = {"rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r12", "r13"};

class Maker {
 public:
  lnt::Document make() {
    lnt::Document document;
    for (const char* counter : kCounters) document.index.counters.push_back({counter, uint64_t{1} << 36});
    for (size_t made = 0; made < kInstructions; made += document.code.back().instructions.size()) {
      const std::string name = fmt::format("pass{}::visit{}(Module&, unsigned long)", below(200), document.code.size());
      document.code.push_back(make_code(name));
      document.index.functions.push_back({name, sums_of(document.code.back())});
    }
    return document;
  }

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }

  // Most are short, and a few have thousands of instructions. The median is about 150.
  lnt::Code make_code(const std::string& name) {
    const uint64_t length = 20 + below(240) + (below(25) == 0 ? below(4000) : 0);
    const uint64_t start = address_;
    lnt::Code code{{kCounters.begin(), kCounters.end()}};
    for (uint64_t i = 0; i < length; ++i, address_ += 2 + below(5)) {
      lnt::Instruction& instruction = code.instructions.emplace_back();
      instruction = {address_, make_text(name, start, 4 * length)};
      const bool is_warm = below(3) == 0;
      for (size_t counter = 0; counter < kCounters.size(); ++counter)
        instruction.values.push_back(is_warm ? static_cast<double>(below(3000)) : 0);
    }
    return code;
  }

  std::string make_text(const std::string& name, uint64_t start, uint64_t bytes) {
    const uint64_t kind = below(10);
    const uint64_t offset = below(bytes);
    if (kind == 0) return fmt::format("\tjne    {:x} <{}+0x{:x}>", start + offset, name, offset);
    const char* operation = kOperations[below(kOperations.size())];
    const char* from = kRegisters[below(kRegisters.size())];
    const char* to = kRegisters[below(kRegisters.size())];
    if (kind < 4) return fmt::format("\t{:6} 0x{:x}(%{}),%{}", operation, 8 * below(32), from, to);
    return fmt::format("\t{:6} %{},%{}", operation, from, to);
  }

  static std::vector<lnt::Counter> sums_of(const lnt::Code& code) {
    std::vector<lnt::Counter> sums;
    for (size_t counter = 0; counter < kCounters.size(); ++counter) {
      sums.push_back({kCounters[counter]});
      for (const lnt::Instruction& instruction : code.instructions) sums.back().value += instruction.values[counter];
    }
    return sums;
  }

  std::mt19937_64 random_{8};
  uint64_t address_ = 0x401000;
};

}  // namespace

Result<std::string> make_blob() { return lnt::write_version2(lnt::as_percentages(Maker().make())); }

}  // namespace ingle::bench
