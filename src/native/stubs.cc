// A stub of the PLT has no symbol. It jumps through a slot of the GOT, and is known by that.
#include <algorithm>
#include <optional>

#include "native/symbol_table.h"
#include "native/words.h"

namespace ingle::native {
namespace {

struct Jump {
  uint64_t slot = 0;
  size_t start = 0;  // These two are of its stub, within the section.
  size_t size = 16;
};

// jmp *slot(%rip), after any prefixes. Stubs take 16 bytes, or 8 if they are never bound lazily.
std::optional<Jump> x86_jump(std::string_view code, size_t at, uint64_t address, std::optional<size_t> last_start) {
  if (word_at(code, at, 2) != 0x25ff) return {};
  const size_t start = at / 16 * 16;
  return Jump{address + 6 + sign_extended(word_at(code, at + 2), 32), last_start == start ? at / 8 * 8 : start};
}

// adrp x16, page; ldr x17, [x16, #offset], perhaps after bti c.
std::optional<Jump> aarch64_jump(std::string_view code, size_t at, uint64_t address) {
  const uint64_t adrp = word_at(code, at);
  const uint64_t load = word_at(code, at + 4);
  if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return {};
  const bool has_landing_pad = at >= 4 && word_at(code, at - 4) == 0xd503245f;
  return Jump{adrp_target(adrp, address) + bits_of(load, 10, 12) * 8, has_landing_pad ? at - 4 : at, 24};
}

// auipc t3, upper; ld t3, lower(t3)
std::optional<Jump> riscv_jump(std::string_view code, size_t at, uint64_t address) {
  const uint64_t auipc = word_at(code, at);
  const uint64_t load = word_at(code, at + 4);
  if ((auipc & 0xfff) != 0xe17 || (load & 0xfffff) != 0xe3e03) return {};
  return Jump{auipc_target(auipc, load, address), at};
}

}  // namespace

std::vector<Symbol> find_stubs(Machine machine, uint64_t address, std::string_view code, const Imports& imports) {
  std::vector<Symbol> stubs;
  std::optional<size_t> last_start;
  for (size_t at = 0; at < code.size(); at += machine == Machine::kX86_64 ? 1 : 4) {
    const std::optional<Jump> jump = machine == Machine::kX86_64    ? x86_jump(code, at, address + at, last_start)
                                     : machine == Machine::kAarch64 ? aarch64_jump(code, at, address + at)
                                     : machine == Machine::kRiscV   ? riscv_jump(code, at, address + at)
                                                                    : std::nullopt;
    if (!jump) continue;
    const auto import = imports.find(jump->slot);
    const bool is_named = import != imports.end() && !import->second.empty();
    // On x86 those bytes may also be part of another instruction.
    if (jump->start <= last_start || (!is_named && machine == Machine::kX86_64 && at != jump->start)) continue;
    const uint64_t start = address + jump->start;
    if (!stubs.empty()) stubs.back().size = std::min(stubs.back().size, start - stubs.back().address);
    if (is_named) stubs.push_back({import->second, start, std::min(jump->size, code.size() - jump->start)});
    last_start = jump->start;
  }
  return stubs;
}

}  // namespace ingle::native
