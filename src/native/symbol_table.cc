#include "native/symbol_table.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace ingle::native {
namespace {

constexpr size_t kLongestName = 16384;

struct Candidate {
  Symbol symbol;
  unsigned binding = STB_LOCAL;
  uint64_t section_end = 0;

  // Of several names for one address, the least is taken: that which callers know it by.
  auto rank() const {
    const int by_binding = binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 1 : 2;
    return std::tuple(symbol.address, symbol.size == 0, binding == STB_LOCAL, symbol.name.find_first_not_of('_'),
                      by_binding, symbol.name);
  }
};

// Without its version, as in memcpy@@GLIBC_2.14.
std::string_view name_at(Elf* elf, size_t strings, size_t offset) {
  const char* text = elf_strptr(elf, strings, offset);
  if (text == nullptr) return {};
  const std::string_view name(text, strnlen(text, kLongestName));
  return name.substr(0, name.find('@'));
}

const Section* section_at(const ElfFile& file, size_t index) {
  return index >= 1 && index <= file.sections().size() ? &file.sections()[index - 1] : nullptr;
}

void read_table(const ElfFile& file, const Section& table, std::vector<Candidate>& out) {
  GElf_Ehdr header;
  const bool has_thumb_bit = gelf_getehdr(file.elf(), &header) != nullptr && header.e_machine == EM_ARM;
  Elf_Data* data = elf_getdata(elf_getscn(file.elf(), table.index), nullptr);
  GElf_Sym entry;
  for (int i = 1; gelf_getsym(data, i, &entry) != nullptr; ++i) {
    const unsigned type = GELF_ST_TYPE(entry.st_info);
    const Section* section = section_at(file, entry.st_shndx);
    const uint64_t address = entry.st_value & ~uint64_t{has_thumb_bit};
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) continue;
    if (section == nullptr || !section->is_code() || !section->holds(address)) continue;
    // With no size a symbol reaches to the next, and between two exported ones may be many others.
    if (entry.st_size == 0 && table.type != SHT_SYMTAB) continue;
    const std::string_view name = name_at(file.elf(), table.link, entry.st_name);
    if (name.empty() || (type == STT_NOTYPE && (name[0] == '$' || name[0] == '.'))) continue;
    const uint64_t room = std::min(section->size - (address - section->address), UINT64_MAX - address);
    out.push_back({{name, address, std::min(entry.st_size, room)}, unsigned{entry.st_info} >> 4, address + room});
  }
}

// Labels within a function are left out. A symbol with no size, as from assembly, reaches to the next.
std::vector<Symbol> without_overlaps(std::vector<Candidate> candidates) {
  std::sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
    return a.symbol.address != b.symbol.address ? a.symbol.address < b.symbol.address : a.rank() < b.rank();
  });
  std::vector<Symbol> functions;
  uint64_t sure_end = 0;  // Of the last function with a size of its own.
  for (const Candidate& next : candidates) {
    const auto [name, address, size] = next.symbol;
    if (!functions.empty()) {
      Symbol& last = functions.back();
      if (address == last.address || (address < sure_end && address + size <= sure_end)) continue;
      last.size = std::min(last.size, address - last.address);
    }
    functions.push_back({name, address, size != 0 ? size : next.section_end - address});
    sure_end = address + size;
  }
  return functions;
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& named, const ElfFile* code) {
  std::vector<Candidate> candidates;
  for (const Section& section : named.sections()) {
    if (section.type == SHT_SYMTAB) read_table(named, section, candidates);
  }
  if (code == nullptr) {
    functions_ = without_overlaps(std::move(candidates));
    return;
  }
  if (candidates.empty()) {
    for (const Symbol& symbol : go_functions(*code)) candidates.push_back({symbol});
  }
  if (const Section* exported = code->section(".dynsym")) read_table(*code, *exported, candidates);
  functions_ = without_overlaps(std::move(candidates));
  for (const Section& section : code->sections()) {
    if (section.type == SHT_RELA && (section.flags & SHF_ALLOC) != 0) read_imports(*code, section);
  }
  add_stubs(*code);
}

const Symbol* find_function(const std::vector<Symbol>& functions, uint64_t address) {
  const auto after = std::upper_bound(functions.begin(), functions.end(), address,
                                      [](uint64_t place, const Symbol& symbol) { return place < symbol.address; });
  if (after == functions.begin()) return nullptr;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

const Symbol* SymbolTable::function_at(uint64_t address) const { return find_function(functions_, address); }

// A relocation with no symbol has the address of a function of this binary, or of one that chooses it.
void SymbolTable::read_imports(const ElfFile& file, const Section& relocations) {
  const Section* got = file.section(".got");
  const Section* got_of_plt = file.section(".got.plt");
  const Section* table = section_at(file, relocations.link);
  Elf_Data* symbols = table != nullptr ? elf_getdata(elf_getscn(file.elf(), table->index), nullptr) : nullptr;
  Elf_Data* data = elf_getdata(elf_getscn(file.elf(), relocations.index), nullptr);
  GElf_Rela entry;
  for (int i = 0; gelf_getrela(data, i, &entry) != nullptr; ++i) {
    const auto holds = [&](const Section* section) { return section != nullptr && section->holds(entry.r_offset); };
    if (!holds(got) && !holds(got_of_plt)) continue;
    const auto index = static_cast<int>(GELF_R_SYM(entry.r_info));
    const Symbol* own = index == 0 ? function_at(entry.r_addend) : nullptr;
    GElf_Sym symbol;
    if (own != nullptr && own->address == static_cast<uint64_t>(entry.r_addend)) {
      imports_[entry.r_offset] = own->name;
    } else if (index > 0 && table != nullptr && gelf_getsym(symbols, index, &symbol) != nullptr) {
      imports_[entry.r_offset] = name_at(file.elf(), table->link, symbol.st_name);
    }
  }
}

void SymbolTable::add_stubs(const ElfFile& file) {
  std::vector<Candidate> all;
  std::map<std::string_view, std::string_view> names;
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const Section* section = file.section(name);
    if (section == nullptr || !section->is_code()) continue;
    for (Symbol stub : find_stubs(file.facts().machine, section->address, file.bytes_of(*section), imports_)) {
      std::string_view& spelt = names[stub.name];
      if (spelt.empty()) spelt = stub_names_.emplace_back(std::string(stub.name) + "@plt");
      stub.name = spelt;
      all.push_back({stub, STB_GLOBAL});
    }
  }
  if (all.empty()) return;
  for (const Symbol& function : functions_) all.push_back({function});
  functions_ = without_overlaps(std::move(all));
}

}  // namespace ingle::native
