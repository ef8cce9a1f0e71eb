#include "native/binary.h"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/text.h"
#include "native/debug_info.h"
#include "native/segments.h"
#include "native/symbol_table.h"

namespace ingle::native {
namespace {

// Null if none has it.
const ElfFile* first_with(const std::vector<ElfFile>& files, bool ElfFacts::*fact) {
  const auto found = std::find_if(files.begin(), files.end(), [&](const ElfFile& file) { return file.facts().*fact; });
  return found == files.end() ? nullptr : &*found;
}

std::vector<ElfFile> those_of_use(std::vector<ElfFile> files) {
  std::vector<ElfFile> kept;
  for (ElfFile& file : files) {
    const auto facts = {&ElfFacts::has_code, &ElfFacts::has_symbols, &ElfFacts::has_dwarf};
    const auto is_new = [&](bool ElfFacts::*fact) { return file.facts().*fact && first_with(kept, fact) == nullptr; };
    if (kept.empty() || std::any_of(facts.begin(), facts.end(), is_new)) kept.push_back(std::move(file));
  }
  return kept;
}

bool is_mangled(std::string_view name) { return name.starts_with("_Z") || name.starts_with("_R"); }

// Compilers split and specialise functions, and name the pieces "parse.cold" or "parse.constprop.0".
std::string_view without_clone_suffix(std::string_view name, std::string_view declared) {
  const bool is_declared = name.starts_with(declared) && name.substr(declared.size()).starts_with('.');
  if (is_declared && !declared.empty()) return declared;
  // Rust's older mangling has pairs of dots within names.
  return is_mangled(name) && name.find("..") == std::string_view::npos ? name.substr(0, name.find('.')) : name;
}

}  // namespace

struct Binary::Parts {
  std::vector<ElfFile> files;  // All the rest points into these.
  ElfFacts facts;
  bool is_fixed = false;
  std::string problem;
  std::vector<Segment> segments;
  std::vector<std::pair<uint64_t, std::string_view>> code;  // Each section, with its address.
  std::optional<SymbolTable> symbols;
  std::vector<Symbol> nameless;
  uint64_t table_bytes = 0;
  std::atomic<uint64_t> debug_bytes = 0;
  std::mutex mutex;  // Guards the next. Nothing else reads the files once the binary is made.
  std::unique_ptr<DebugInfo> debug;

  void read_tables();
  void read_dwarf(const ElfFile& file, const FindFiles& find_shared);
};

void Binary::Parts::read_tables() {
  const ElfFile* with_code = first_with(files, &ElfFacts::has_code);
  const ElfFile* with_symbols = first_with(files, &ElfFacts::has_symbols);
  const ElfFile& main = with_code != nullptr ? *with_code : files[0];
  facts = main.facts();
  facts.has_symbols = with_symbols != nullptr;
  facts.has_dwarf = false;
  GElf_Ehdr header;
  is_fixed = gelf_getehdr(main.elf(), &header) != nullptr && header.e_type == ET_EXEC;
  segments = code_segments(main);
  for (const Section& section : main.sections()) {
    if (section.is_code() && section.type != SHT_NOBITS) code.emplace_back(section.address, main.bytes_of(section));
  }
  symbols.emplace(with_symbols != nullptr ? *with_symbols : main, with_code);
  if (with_symbols == nullptr) nameless = unwound_functions(main);
  table_bytes = (symbols->functions().size() + nameless.size()) * sizeof(Symbol);
  for (const ElfFile& file : files) table_bytes += file.facts().bytes;
}

void Binary::Parts::read_dwarf(const ElfFile& file, const FindFiles& find_shared) {
  Result<std::unique_ptr<DebugInfo>> opened = DebugInfo::open(file, find_shared);
  if (!opened) {
    problem = opened.error().message;
    return;
  }
  debug = std::move(*opened);
  debug_bytes = debug->memory_bytes();
  facts.has_dwarf = true;
  if (!debug->missing_build_id().empty())
    problem = fmt::format("part of its DWARF is in a file with the build id {}, which is not known",
                          debug->missing_build_id());
}

Binary::Binary(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Binary::~Binary() = default;

Result<std::shared_ptr<const Binary>> Binary::of(std::vector<ElfFile> files, const FindFiles& find_shared) {
  auto parts = std::make_unique<Parts>();
  parts->files = those_of_use(std::move(files));
  parts->read_tables();
  if (parts->segments.empty())
    return fail(Fault::kBadInput, "it has no code that is loaded to be run; give a linked program or library");
  if (const ElfFile* file = first_with(parts->files, &ElfFacts::has_dwarf)) parts->read_dwarf(*file, find_shared);
  for (ElfFile& file : parts->files) file.stop_reading();
  return std::shared_ptr<const Binary>(new Binary(std::move(parts)));
}

Result<std::shared_ptr<const Binary>> Binary::open(const std::string& path) {
  std::vector<ElfFile> files;
  INGLE_ASSIGN(ElfFile file, ElfFile::open(path));
  files.push_back(std::move(file));
  return in_context(printable(path), of(std::move(files)));
}

bool Binary::is_fixed() const { return parts_->is_fixed; }
const ElfFacts& Binary::facts() const { return parts_->facts; }
const std::string& Binary::problem() const { return parts_->problem; }
uint64_t Binary::memory_bytes() const { return parts_->table_bytes + parts_->debug_bytes; }
const std::vector<Symbol>& Binary::functions() const { return parts_->symbols->functions(); }
const Symbol* Binary::function_at(uint64_t address) const { return parts_->symbols->function_at(address); }

std::optional<uint64_t> Binary::address_at(uint64_t file_offset) const {
  for (const Segment& segment : parts_->segments) {
    if (file_offset - segment.offset < segment.size) return file_offset - segment.offset + segment.address;
  }
  return {};
}

std::optional<uint64_t> Binary::offset_at(uint64_t address) const {
  for (const Segment& segment : parts_->segments) {
    if (address - segment.address < segment.size) return address - segment.address + segment.offset;
  }
  return {};
}

const Symbol* Binary::code_around(uint64_t address) const {
  const Symbol* named = function_at(address);
  return named != nullptr ? named : find_function(parts_->nameless, address);
}

std::string_view Binary::import_at(uint64_t address) const {
  const auto found = parts_->symbols->imports().find(address);
  return found == parts_->symbols->imports().end() ? "" : found->second;
}

std::vector<SourceFrame> Binary::frames_at(uint64_t address) const {
  std::vector<SourceFrame> frames;
  if (parts_->debug) {
    const std::lock_guard lock(parts_->mutex);
    frames = parts_->debug->frames_at(address);
    parts_->debug_bytes = parts_->debug->memory_bytes();
  }
  // DWARF has no linker's name for C++ that is local to its file, and for C it may have a hidden alias.
  if (const Symbol* symbol = function_at(address)) {
    if (frames.empty()) return {{std::string(symbol->name)}};
    if (std::string& name = frames[0].name; !is_mangled(name))
      name = std::string(without_clone_suffix(symbol->name, name));
  }
  std::erase_if(frames, [](const SourceFrame& frame) { return frame.name.empty(); });
  return frames;
}

std::string_view Binary::code(uint64_t address, uint64_t size) const {
  for (const auto& [start, bytes] : parts_->code) {
    if (address - start < bytes.size()) return bytes.substr(address - start, size);
  }
  return {};
}

}  // namespace ingle::native
