#include "native/dwarf_file.h"

#include <elfutils/libdw.h>
#include <fmt/core.h>
#include <gelf.h>
#include <zstd.h>

#include <algorithm>

#include "base/hex.h"
#include "base/text.h"
#include "native/limits.h"

namespace ingle::native {
namespace {

constexpr uint32_t kZstd = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.

bool is_needed(std::string_view name) {
  if (!name.starts_with(".debug_") && !name.starts_with(".zdebug_")) return false;
  const auto needed = {"info", "abbrev", "line", "line_str", "str", "str_offsets", "addr", "ranges", "rnglists"};
  return std::find(needed.begin(), needed.end(), name.substr(name.find('_') + 1)) != needed.end();
}

// In memory only. libdw passes over sections that have no bytes.
void hide(Elf_Scn* section) {
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) return;
  header.sh_type = SHT_NOBITS;
  gelf_update_shdr(section, &header);
}

uint64_t expanded_size(const ElfFile& file, const Section& section) {
  GElf_Chdr header;
  if ((section.flags & SHF_COMPRESSED) != 0)
    return gelf_getchdr(elf_getscn(file.elf(), section.index), &header) != nullptr ? header.ch_size : 0;
  if (!section.name.starts_with(".z")) return section.size;
  // "ZLIB", and 8 bytes with the highest first.
  const std::string_view bytes = file.bytes_of(section);
  uint64_t size = 0;
  for (size_t i = 4; i < 12 && i < bytes.size(); ++i) size = size << 8 | static_cast<uint8_t>(bytes[i]);
  return size;
}

// A path, a zero, and the id.
std::string id_in_link(const ElfFile& file) {
  const Section* link = file.section(".gnu_debugaltlink");
  const std::string_view bytes = link != nullptr ? file.bytes_of(*link) : "";
  return to_hex(bytes.substr(bytes.find('\0') + 1, 64));
}

// Once libdw has opened the file, and so has expanded it.
std::string_view line_programs_of(const ElfFile& file) {
  const Section* section = file.section(".debug_line");
  if (section == nullptr) section = file.section(".zdebug_line");
  const Elf_Data* data = section != nullptr ? elf_getdata(elf_getscn(file.elf(), section->index), nullptr) : nullptr;
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace

Result<std::unique_ptr<DwarfFile>> DwarfFile::open(const ElfFile& file) {
  std::unique_ptr<DwarfFile> out(new DwarfFile());
  out->shared_build_id_ = id_in_link(file);
  const uint64_t limit = std::min(kMaxDebugBytes, 64 * kMiB + kMaxDebugExpansion * file.facts().bytes);
  for (const Section& section : file.sections()) {
    if (section.type == SHT_NOBITS) continue;
    if (!is_needed(section.name)) {
      if (section.name.find("debug") != std::string::npos) hide(elf_getscn(file.elf(), section.index));
      continue;
    }
    const uint64_t size = expanded_size(file, section);
    if (size > limit - out->bytes_)
      return fail(Fault::kTooLarge, fmt::format("its DWARF would expand to more than {} bytes", limit));
    out->bytes_ += size;
    INGLE_TRY(out->expand(file, section));
  }
  out->dwarf_ = dwarf_begin_elf(file.elf(), DWARF_C_READ, nullptr);
  if (out->dwarf_ == nullptr)
    return fail(Fault::kBadInput, fmt::format("its DWARF cannot be read: {}", dwarf_errmsg(-1)));
  out->line_programs_ = line_programs_of(file);
  GElf_Ehdr header;
  out->is_big_endian_ = gelf_getehdr(file.elf(), &header) != nullptr && header.e_ident[EI_DATA] == ELFDATA2MSB;
  return out;
}

DwarfFile::~DwarfFile() { dwarf_end(dwarf_); }

// Before release 0.189 libelf knows only zlib.
Status DwarfFile::expand(const ElfFile& file, const Section& section) {
  Elf_Scn* part = elf_getscn(file.elf(), section.index);
  if ((section.flags & SHF_COMPRESSED) == 0 || elf_compress(part, 0, 0) >= 0) return {};
  const Failure damage = fail(Fault::kBadInput, fmt::format("its section {} does not expand", printable(section.name)));
  GElf_Chdr compression;
  GElf_Shdr header;
  Elf_Data* data = elf_getdata(part, nullptr);
  if (gelf_getchdr(part, &compression) == nullptr || compression.ch_type != kZstd || data == nullptr ||
      gelf_getshdr(part, &header) == nullptr) {
    return damage;
  }
  const std::string_view frames = file.bytes_of(section).substr(gelf_fsize(file.elf(), ELF_T_CHDR, 1, EV_CURRENT));
  std::string& bytes = expanded_.emplace_back(compression.ch_size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frames.data(), frames.size()) != bytes.size()) return damage;
  data->d_buf = bytes.data();
  data->d_size = header.sh_size = bytes.size();
  data->d_type = ELF_T_BYTE;
  header.sh_flags &= ~uint64_t{SHF_COMPRESSED};
  gelf_update_shdr(part, &header);
  return {};
}

}  // namespace ingle::native
