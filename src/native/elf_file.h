// One ELF file, opened with libelf.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

struct Elf;

namespace ingle::native {

enum class Machine : uint8_t { kOther, kX86, kX86_64, kAarch64, kRiscV };

// "x86", "x86-64", "aarch64", "riscv" or "other".
std::string_view name_of(Machine machine);

// What a file is, as its headers tell.
struct ElfFacts {
  std::string build_id;  // In hexadecimal: GNU's, or else that of Go's linker. Empty if it has neither.
  Machine machine = Machine::kOther;
  bool is_program = false;   // Rather than a library.
  bool has_code = false;     // A separate debug file has none.
  bool has_symbols = false;  // A full table, and not only those that it exports.
  bool has_dwarf = false;
  uint64_t bytes = 0;
};

struct Section {
  std::string name;
  size_t index = 0;
  uint32_t type = 0;
  uint32_t link = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;

  bool is_code() const;
  bool holds(uint64_t place) const { return place >= address && place - address < size; }
};

// For one thread at a time. It reads what is asked for, and never maps the file, which may shrink meanwhile.
class ElfFile {
 public:
  // Only a regular file is opened. Failures name the path.
  static Result<ElfFile> open(const std::string& path);
  static Result<ElfFile> of_bytes(std::string bytes);

  const ElfFacts& facts() const { return facts_; }
  const std::vector<Section>& sections() const { return sections_; }
  const Section* section(std::string_view name) const;

  // As the file stores them. Empty if it has none. They last as long as this does.
  std::string_view bytes_of(const Section& section) const;

  // Frees the descriptor. What was not read by now cannot be.
  void stop_reading();

  Elf* elf() const { return elf_.get(); }

 private:
  struct End {
    void operator()(Elf* elf) const;
  };

  ElfFile() = default;
  Status read_headers(uint64_t size);
  Status read_sections(uint64_t size);

  Descriptor file_;
  std::unique_ptr<std::string> bytes_;
  std::unique_ptr<Elf, End> elf_;
  std::vector<Section> sections_;
  ElfFacts facts_;
};

}  // namespace ingle::native
