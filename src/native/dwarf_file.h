// Opens the DWARF of one file with libdw, in such a way that libdw never opens another file.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "native/elf_file.h"

struct Dwarf;

namespace ingle::native {

class DwarfFile {
 public:
  // Reads and expands the sections that names and lines need, and hides the others in `file`, which must outlive it.
  static Result<std::unique_ptr<DwarfFile>> open(const ElfFile& file);

  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;
  ~DwarfFile();

  Dwarf* get() const { return dwarf_; }
  uint64_t memory_bytes() const { return bytes_; }

  // The section .debug_line, expanded.
  std::string_view line_programs() const { return line_programs_; }
  bool is_big_endian() const { return is_big_endian_; }

  // The build id of the file that dwz has moved common parts to. Empty if there is none.
  const std::string& shared_build_id() const { return shared_build_id_; }

 private:
  DwarfFile() = default;
  Status expand(const ElfFile& file, const Section& section);

  std::deque<std::string> expanded_;
  Dwarf* dwarf_ = nullptr;
  uint64_t bytes_ = 0;
  std::string_view line_programs_;
  bool is_big_endian_ = false;
  std::string shared_build_id_;
};

}  // namespace ingle::native
