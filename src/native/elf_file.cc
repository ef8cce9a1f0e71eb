#include "native/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/hex.h"
#include "base/text.h"

namespace ingle::native {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

Failure damage(std::string_view what) {
  return fail(Fault::kBadInput, fmt::format("the ELF file is damaged or cut off: {}", what));
}

bool fits(uint64_t offset, uint64_t length, uint64_t size) { return offset <= size && length <= size - offset; }

Machine machine_of(const GElf_Ehdr& header) {
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) return Machine::kOther;
  switch (header.e_machine) {
    case EM_386:
      return Machine::kX86;
    case EM_X86_64:
      return Machine::kX86_64;
    case EM_AARCH64:
      return Machine::kAarch64;
    case EM_RISCV:
      return header.e_ident[EI_CLASS] == ELFCLASS64 ? Machine::kRiscV : Machine::kOther;
    default:
      return Machine::kOther;
  }
}

// A few libraries, such as libc, name a loader too, so that they can be run.
bool is_program(Elf* elf, const GElf_Ehdr& header, bool has_soname) {
  if (header.e_type != ET_DYN || has_soname) return header.e_type == ET_EXEC;
  GElf_Phdr segment;
  for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_INTERP) return true;
  }
  return false;
}

bool has_dynamic_entry(Elf* elf, const Section* dynamic, int64_t tag, uint64_t bits) {
  if (dynamic == nullptr || dynamic->type != SHT_DYNAMIC) return false;
  Elf_Data* data = elf_getdata(elf_getscn(elf, dynamic->index), nullptr);
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
    if (entry.d_tag == tag && (entry.d_un.d_val & bits) == bits) return true;
  }
  return false;
}

std::string build_id_of(const ElfFile& file) {
  constexpr size_t kLongest = 256;
  const void* bytes = nullptr;
  if (const ssize_t size = dwelf_elf_gnu_build_id(file.elf(), &bytes); size > 0)
    return to_hex({static_cast<const char*>(bytes), std::min<size_t>(size, kLongest)});

  constexpr size_t kNoteHeaderBytes = 16;  // Two sizes, a type, and the name "Go".
  const Section* section = file.section(".note.go.buildid");
  std::string_view note = section != nullptr ? file.bytes_of(*section) : "";
  note = note.substr(std::min(note.size(), kNoteHeaderBytes), kLongest);
  return to_hex(note.substr(0, note.find('\0')));
}

}  // namespace

std::string_view name_of(Machine machine) {
  constexpr std::array<std::string_view, 5> kNames = {"other", "x86", "x86-64", "aarch64", "riscv"};
  return kNames[static_cast<size_t>(machine)];
}

bool Section::is_code() const { return (flags & SHF_EXECINSTR) != 0 && (flags & SHF_ALLOC) != 0; }

void ElfFile::End::operator()(Elf* elf) const { elf_end(elf); }

Result<ElfFile> ElfFile::open(const std::string& path) {
  start_libelf();
  const std::string name = printable(path);
  // Merely opening a device may have effects, and opening a pipe may wait.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return system_failure("read " + name);
  if (!S_ISREG(status.st_mode))
    return fail(Fault::kBadInput, name + (S_ISDIR(status.st_mode) ? " is a folder" : " is no regular file"));
  ElfFile file;
  file.file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file.file_) return system_failure("read " + name);
  if (status.st_size > 0) file.elf_.reset(elf_begin(file.file_.get(), ELF_C_READ, nullptr));
  INGLE_TRY(in_context(name, file.read_headers(status.st_size)));
  return file;
}

Result<ElfFile> ElfFile::of_bytes(std::string bytes) {
  start_libelf();
  ElfFile file;
  file.bytes_ = std::make_unique<std::string>(std::move(bytes));
  if (file.bytes_->starts_with(ELFMAG)) file.elf_.reset(elf_memory(file.bytes_->data(), file.bytes_->size()));
  INGLE_TRY(file.read_headers(file.bytes_->size()));
  return file;
}

Status ElfFile::read_headers(uint64_t size) {
  GElf_Ehdr header;
  if (elf_kind(elf()) != ELF_K_ELF || gelf_getehdr(elf(), &header) == nullptr)
    return fail(Fault::kBadInput, "this is no ELF file; give a Linux program, a shared library or a debug file");
  if (header.e_type == ET_CORE) return fail(Fault::kBadInput, "this is a core dump; give the program itself");
  if (!fits(header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize, size) ||
      !fits(header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize, size)) {
    return damage(fmt::format("its tables of segments and sections do not fit its {} bytes", size));
  }
  INGLE_TRY(read_sections(size));

  const Section* dynamic = section(".dynamic");
  facts_ = {.build_id = build_id_of(*this), .machine = machine_of(header), .bytes = size};
  facts_.is_program = is_program(elf(), header, has_dynamic_entry(elf(), dynamic, DT_SONAME, 0)) ||
                      has_dynamic_entry(elf(), dynamic, DT_FLAGS_1, DF_1_PIE);
  for (const Section& part : sections_) {
    if (part.type == SHT_NOBITS || part.size == 0) continue;
    facts_.has_code |= part.is_code();
    facts_.has_symbols |= part.type == SHT_SYMTAB;
    facts_.has_dwarf |= part.name == ".debug_info" || part.name == ".zdebug_info";
  }
  return {};
}

Status ElfFile::read_sections(uint64_t size) {
  constexpr size_t kLongestName = 64;  // Those that matter here are far shorter.
  size_t names = 0;
  if (elf_getshdrstrndx(elf(), &names) != 0) return damage("its sections have no names");
  uint64_t taken = 0;
  for (Elf_Scn* part = elf_nextscn(elf(), nullptr); part != nullptr; part = elf_nextscn(elf(), part)) {
    GElf_Shdr header;
    const size_t index = elf_ndxscn(part);
    if (gelf_getshdr(part, &header) == nullptr) return damage(fmt::format("section {} cannot be read", index));
    if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL) {
      if (!fits(header.sh_offset, header.sh_size, size))
        return damage(fmt::format("section {} does not fit its {} bytes", index, size));
      if ((taken += header.sh_size) > size) return damage("its sections overlap");
    }
    const char* name = elf_strptr(elf(), names, header.sh_name);
    sections_.push_back({name != nullptr ? std::string(name, strnlen(name, kLongestName)) : "", index, header.sh_type,
                         header.sh_link, header.sh_flags, header.sh_addr, header.sh_size});
  }
  return {};
}

void ElfFile::stop_reading() {
  if (file_) elf_cntl(elf(), ELF_C_FDDONE);
  file_ = Descriptor();
}

const Section* ElfFile::section(std::string_view name) const {
  const auto found =
      std::find_if(sections_.begin(), sections_.end(), [&](const Section& part) { return part.name == name; });
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::bytes_of(const Section& section) const {
  const Elf_Data* data = elf_rawdata(elf_getscn(elf(), section.index), nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace ingle::native
