#include "assembly/instruction.h"

#include <fmt/core.h>

#include <unordered_map>

#include "assembly/architectures.h"
#include "assembly/shape.h"
#include "symbols/demangle.h"

namespace ingle::assembly {
namespace {

constexpr size_t kSample = 256;  // Of instructions, to tell the architecture by.

// A short symbol can demangle to a huge name, and every instruction can repeat it. These bound the texts, in bytes.
constexpr size_t kAllText = size_t{96} << 20;
constexpr size_t kLongestText = 4096;
constexpr size_t kShortestCut = 64;

// Control that went on after these calls would make up paths, and with them loops.
bool never_returns(std::string_view label) {
  const std::string_view name = label.substr(0, label.find('@'));
  if (!split_offset(label).second.empty()) return false;
  for (const std::string_view start :
       {"std::__throw_", "std::terminate", "__cxa_throw", "core::panicking::panic", "core::option::unwrap_failed",
        "core::option::expect_failed", "core::result::unwrap_failed", "runtime.panic", "runtime.goPanic"}) {
    if (name.starts_with(start)) return true;
  }
  return is_one_of(name, {"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail", "__chk_fail", "__fortify_fail",
                          "__cxa_rethrow", "_Unwind_Resume", "__clang_call_terminate", "longjmp", "siglongjmp",
                          "__longjmp_chk", "pthread_exit", "runtime.gopanic", "runtime.throw"});
}

// Finds instructions by their addresses, which may be in any order.
class AddressBook {
 public:
  explicit AddressBook(const lnt::Code& code) {
    for (uint32_t i = 0; i < code.instructions.size(); ++i) entries_.emplace_back(code.instructions[i].address, i);
    if (!std::is_sorted(entries_.begin(), entries_.end())) std::sort(entries_.begin(), entries_.end());
  }

  // A jump into an x86 instruction skips its prefix, which is one byte.
  uint32_t find(uint64_t address, Architecture architecture) const {
    const uint32_t exact = at(address);
    return exact == kNone && architecture == Architecture::kX86 && address < entries_.back().first ? at(address - 1)
                                                                                                   : exact;
  }

  uint32_t at(uint64_t address) const {
    const auto found = std::lower_bound(entries_.begin(), entries_.end(), std::pair(address, 0U));
    return found != entries_.end() && found->first == address ? found->second : kNone;
  }

 private:
  std::vector<std::pair<uint64_t, uint32_t>> entries_;
};

// Cut at the start of a character.
std::string shortened(std::string text, size_t most_bytes) {
  constexpr std::string_view kEllipsis = "…";
  if (text.size() <= most_bytes) return text;
  size_t end = most_bytes - kEllipsis.size();
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end).append(kEllipsis);
}

Architecture architecture_of(const lnt::Code& code) {
  std::vector<Statement> sample;
  for (size_t i = 0; i < code.instructions.size(); i += 1 + code.instructions.size() / kSample)
    sample.push_back(split_statement(code.instructions[i].text));
  return detect_architecture(sample);
}

// Keeps no more than two statements at a time, since they are far larger than instructions.
class Decoder {
 public:
  explicit Decoder(const lnt::Code& code)
      : code_(code),
        addresses_(code),
        architecture_(architecture_of(code)),
        most_text_(std::clamp(kAllText / (code.instructions.size() + 1), kShortestCut, kLongestText)),
        bare_numbers_are_distances_(has_bare_distances()) {}

  Decoded decode() {
    Decoded decoded{architecture_, std::vector<Instruction>(code_.instructions.size())};
    Shaper shaper(architecture_);
    Statement before;
    for (size_t i = 0; i < decoded.instructions.size(); ++i) {
      Statement statement = split_statement(code_.instructions[i].text);
      Instruction& instruction = decoded.instructions[i];
      instruction.address = code_.instructions[i].address;
      instruction.flow = flow_of(architecture_, statement, before);
      instruction.is_padding = is_padding(statement);
      find_target(i, statement, instruction);
      shaper.shape(statement, instruction);
      instruction.text = shortened(text_of(statement, instruction), most_text_);
      instruction.label = shortened(std::move(instruction.label), most_text_);
      before = std::move(statement);
    }
    return decoded;
  }

 private:
  // On x86 a distance counts from the next instruction.
  std::optional<uint64_t> at_distance(size_t i, std::string_view distance, bool from_next) const {
    const std::optional<uint64_t> number = parse_number(distance, 10);
    const size_t origin = from_next && architecture_ == Architecture::kX86 ? i + 1 : i;
    if (!number || origin == code_.instructions.size()) return {};
    return code_.instructions[origin].address + *number;
  }

  // GNU writes an address in hex with no mark. Before release 11, and through its library, LLVM writes a distance.
  bool has_bare_distances() const {
    constexpr int kClearLead = 8;
    int lead = 0;
    for (size_t i = 0; i < code_.instructions.size() && std::abs(lead) < kClearLead; ++i) {
      const Statement statement = split_statement(code_.instructions[i].text);
      const Flow flow = flow_of(architecture_, statement, {});
      if (flow != Flow::kBranch && flow != Flow::kJump) continue;
      const std::string_view operand = statement.last_operand();
      const auto hits = [&](std::optional<uint64_t> address) { return address && addresses_.at(*address) != kNone; };
      lead += int{hits(at_distance(i, operand, true))} - int{hits(parse_number(operand, 16))};
    }
    return lead > 0;
  }

  std::optional<uint64_t> target_address(size_t i, std::string_view operand) const {
    if (operand == ".") return code_.instructions[i].address;
    if (operand.starts_with('#') || operand.starts_with('.')) return at_distance(i, operand.substr(1), false);
    if (bare_numbers_are_distances_ || operand.starts_with('-')) return at_distance(i, operand, true);
    return parse_number(operand, 16);
  }

  void find_target(size_t i, const Statement& statement, Instruction& instruction) {
    const bool is_call = instruction.flow == Flow::kCall;
    if (has_direct_target(architecture_, statement, instruction.flow)) {
      const std::optional<uint64_t> address = target_address(i, statement.last_operand());
      if (address && !is_call) instruction.target = addresses_.find(*address, architecture_);
      if (instruction.target != kNone) return;
      instruction.label = address ? fmt::format("{:x}", *address) : std::string(statement.last_operand());
    } else if (!is_call && instruction.flow != Flow::kTailCall) {
      return;
    }
    if (!statement.symbol.empty()) instruction.label = readable(statement.symbol);
    if (is_call && never_returns(instruction.label)) instruction.flow = Flow::kStop;
  }

  std::string readable(std::string_view symbol) {
    const auto [name, offset] = split_offset(symbol);
    const auto [entry, is_new] = readable_names_.try_emplace(std::string(name));
    if (is_new) entry->second = shortened(display_name(name), most_text_);
    return entry->second + std::string(offset);
  }

  // A branch within the function does not repeat the function's name.
  std::string text_of(const Statement& statement, const Instruction& instruction) {
    constexpr size_t kOperandColumn = 7;
    std::string text = statement.prefixes + statement.mnemonic;
    if (!statement.operands.empty()) {
      text.resize(std::max(text.size() + 1, kOperandColumn), ' ');
      text += statement.operands;
    }
    if (!statement.comment.empty()) (text += "  ") += statement.comment;
    if (statement.symbol.empty()) return text;
    if (instruction.target == kNone) return text.append(" <").append(readable(statement.symbol)) += '>';
    const std::string_view offset = split_offset(statement.symbol).second;
    return text.append(" <").append(offset.empty() ? "+0x0" : offset) += '>';
  }

  const lnt::Code& code_;
  AddressBook addresses_;
  Architecture architecture_;
  size_t most_text_;
  bool bare_numbers_are_distances_;
  std::unordered_map<std::string, std::string> readable_names_;
};

}  // namespace

Decoded decode(const lnt::Code& code) { return Decoder(code).decode(); }

}  // namespace ingle::assembly
