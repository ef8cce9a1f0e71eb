#include "native/disassembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "native/limits.h"
#include "native/llvm.h"
#include "native/words.h"

namespace ingle::native {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// LLVM's C interface prints targets as distances, in a way that varies by release. So these take the address that an
// instruction's last operand stands for from its bytes.

std::optional<uint64_t> x86_target(std::string_view bytes, std::string_view text, uint64_t address) {
  const size_t space = text.rfind(' ');
  if (space == kNowhere || text.find_first_of("*%$(,") != kNowhere) return {};
  const std::string_view mnemonic = text.substr(text.rfind(' ', space - 1) + 1);
  const auto kinds = {"j", "call", "loop", "xbegin"};
  if (std::none_of(kinds.begin(), kinds.end(), [&](const char* kind) { return mnemonic.starts_with(kind); })) return {};
  const uint64_t opcode = word_at(bytes, bytes.size() - 5, 1);
  const int width = opcode == 0xe8 || opcode == 0xe9 || opcode == 0xf8 || (opcode & 0xf0) == 0x80 ? 4 : 1;
  return address + bytes.size() + sign_extended(word_at(bytes, bytes.size() - width, width), 8 * width);
}

std::optional<uint64_t> aarch64_target(uint64_t word, uint64_t address) {
  const auto words_away = [&](int lowest, int count) {
    return address + (sign_extended(bits_of(word, lowest, count), count) << 2);
  };
  if ((word & 0x7c000000) == 0x14000000) return words_away(0, 26);             // b, bl
  if ((word & 0xff000000) == 0x54000000) return words_away(5, 19);             // b.cond
  if ((word & 0x7e000000) == 0x34000000) return words_away(5, 19);             // cbz, cbnz
  if ((word & 0x7e000000) == 0x36000000) return words_away(5, 14);             // tbz, tbnz
  if ((word & 0x3b000000) == 0x18000000) return words_away(5, 19);             // ldr of a literal
  if ((word & 0x9f000000) == 0x10000000) return address + adr_distance(word);  // adr
  if ((word & 0x9f000000) == 0x90000000) return adrp_target(word, address);
  return {};
}

std::optional<uint64_t> riscv_target(uint64_t word, uint64_t address) {
  // Takes `count` bits at `lowest`, and puts them at `place`.
  const auto part = [word](int lowest, int count, int place) { return bits_of(word, lowest, count) << place; };
  if ((word & 0x7f) == 0x6f)  // jal
    return address + sign_extended(part(31, 1, 20) | part(21, 10, 1) | part(20, 1, 11) | part(12, 8, 12), 21);
  if ((word & 0x7f) == 0x63)  // beq and its kin
    return address + sign_extended(part(31, 1, 12) | part(25, 6, 5) | part(8, 4, 1) | part(7, 1, 11), 13);
  if ((word & 0xe003) == 0xa001) {  // c.j
    return address + sign_extended(part(12, 1, 11) | part(11, 1, 4) | part(9, 2, 8) | part(8, 1, 10) | part(7, 1, 6) |
                                       part(6, 1, 7) | part(3, 3, 1) | part(2, 1, 5),
                                   12);
  }
  if ((word & 0xc003) == 0xc001)  // c.beqz, c.bnez
    return address + sign_extended(part(12, 1, 8) | part(10, 2, 3) | part(5, 2, 6) | part(3, 2, 1) | part(2, 1, 5), 9);
  return {};
}

// As in "callq *0x2fe2(%rip)".
std::optional<uint64_t> rip_relative_place(std::string_view text, uint64_t next_address) {
  const size_t end = text.find("(%rip)");
  const size_t start = end == kNowhere ? kNowhere : text.find_last_not_of("0123456789abcdef", end - 1);
  uint64_t distance = 0;
  if (start == kNowhere || start < 2 || text[start] != 'x') return {};
  std::from_chars(text.data() + start + 1, text.data() + end, distance, 16);
  return text[start - 2] == '-' ? next_address - distance : next_address + distance;
}

// LLVM takes some of x86's prefixes for instructions of their own.
bool ends_in_prefix(std::string_view text) {
  const auto prefixes = {"lock", "rep", "repne", "data16", "addr32", "rex64",    "notrack", "cs",
                         "ds",   "es",  "fs",    "gs",     "ss",     "xacquire", "xrelease"};
  return std::find(prefixes.begin(), prefixes.end(), text.substr(text.rfind(' ') + 1)) != prefixes.end();
}

class Disassembler {
 public:
  Disassembler(const Binary& binary, const LlvmDecoder& decoder, std::string_view code, uint64_t start)
      : binary_(binary), decoder_(decoder), machine_(binary.facts().machine), code_(code), start_(start) {}

  std::vector<Instruction> run() const {
    std::vector<Instruction> instructions;
    for (size_t at = 0; at < code_.size(); at += instructions.back().size) instructions.push_back(instruction_at(at));
    return instructions;
  }

 private:
  bool is_x86() const { return machine_ == Machine::kX86 || machine_ == Machine::kX86_64; }

  Instruction instruction_at(size_t at) const {
    constexpr size_t kLongestX86 = 15;
    auto [size, text] = decoder_.decode(code_.substr(at), start_ + at);
    if (size == 0) return {start_ + at, static_cast<uint32_t>(std::min(size_of_bad(at), code_.size() - at)), "(bad)"};
    while (is_x86() && size < kLongestX86 && at + size < code_.size() && ends_in_prefix(text)) {
      const LlvmDecoder::Decoded rest = decoder_.decode(code_.substr(at + size), start_ + at + size);
      if (rest.size == 0) break;
      size += rest.size;
      text += ' ' + rest.text;
    }
    add_places(at, code_.substr(at, size), text);
    return {start_ + at, static_cast<uint32_t>(size), std::move(text)};
  }

  size_t size_of_bad(size_t at) const {
    if (is_x86()) return 1;
    return machine_ == Machine::kRiscV && (code_[at] & 3) != 3 ? 2 : 4;
  }

  void add_places(size_t at, std::string_view bytes, std::string& text) const {
    const uint64_t address = start_ + at;
    const uint64_t word = word_at(bytes, 0, std::min<size_t>(bytes.size(), 4));
    const std::optional<uint64_t> target = is_x86()                        ? x86_target(bytes, text, address)
                                           : machine_ == Machine::kAarch64 ? aarch64_target(word, address)
                                                                           : riscv_target(word, address);
    if (target) {
      text.resize(text.rfind(' ') + 1);
      text += fmt::format("{:#x}{}", *target, label_at(*target));
      return;
    }
    const std::optional<uint64_t> place = machine_ == Machine::kX86_64
                                              ? rip_relative_place(text, address + bytes.size())
                                          : machine_ == Machine::kRiscV ? far_call_target(at, word)
                                                                        : std::nullopt;
    if (const std::string label = place ? label_at(*place) : ""; !label.empty())
      text += fmt::format(" # {:#x}{}", *place, label);
  }

  // RISC-V's auipc and jalr, by way of one register.
  std::optional<uint64_t> far_call_target(size_t at, uint64_t word) const {
    const uint64_t before = word_at(code_, at - 4);
    if ((word & 0x707f) != 0x67 || (before & 0x7f) != 0x17 || bits_of(before, 7, 5) != bits_of(word, 15, 5)) return {};
    return auipc_target(before, word, start_ + at - 4);
  }

  std::string label_at(uint64_t address) const {
    if (const Symbol* function = binary_.function_at(address)) {
      if (address == function->address) return fmt::format(" <{}>", function->name);
      return fmt::format(" <{}+{:#x}>", function->name, address - function->address);
    }
    const std::string_view import = binary_.import_at(address);
    return import.empty() ? "" : fmt::format(" <{}>", import);
  }

  const Binary& binary_;
  const LlvmDecoder& decoder_;
  Machine machine_;
  std::string_view code_;
  uint64_t start_;
};

}  // namespace

Result<std::vector<Instruction>> disassemble(const Binary& binary, const Symbol& function) {
  if (function.size > kMaxFunctionBytes) {
    return fail(Fault::kTooLarge,
                fmt::format("the function has {} bytes, and the limit is {}", function.size, kMaxFunctionBytes));
  }
  const std::string_view code = binary.code(function.address, function.size);
  if (code.empty()) return fail(Fault::kBadInput, "only a debug file is known, and it has no code");
  INGLE_ASSIGN(const LlvmDecoder decoder, LlvmDecoder::open(binary.facts().machine));
  return Disassembler(binary, decoder, code, function.address).run();
}

}  // namespace ingle::native
