// A program or library: its code, its functions, and where in the source each instruction is from.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "native/elf_file.h"

namespace ingle::native {

// Addresses are those that the linker gave, as objdump and addr2line have them.
struct Symbol {
  std::string_view name;  // As the linker spells it; see demangle(). A stub is "NAME@plt". It lasts with its Binary.
  uint64_t address = 0;
  uint64_t size = 0;
};

// Empty and zero mean unknown.
struct SourceFrame {
  std::string name;  // As the linker spells it.
  std::string file;
  int64_t start_line = 0;
  int64_t line = 0;
  int64_t column = 0;
};

// The files that have a build id, the likeliest first.
using FindFiles = std::function<std::vector<ElfFile>(const std::string& build_id)>;

// Any thread may use it. Whatever is damaged within the tables of a file is left out.
class Binary {
 public:
  // The files are of one build, and there is at least one. Code, symbols and DWARF may each come from another.
  // `find_shared` is asked for the file that dwz has moved common DWARF to, and may be empty.
  static Result<std::shared_ptr<const Binary>> of(std::vector<ElfFile> files, const FindFiles& find_shared = {});
  static Result<std::shared_ptr<const Binary>> open(const std::string& path);

  ~Binary();

  // Of all its files together.
  const ElfFacts& facts() const;

  // Why DWARF that is there cannot be used, if so.
  const std::string& problem() const;

  // An estimate. It grows with the parts of the DWARF that were looked at.
  uint64_t memory_bytes() const;

  // Of the code at a Frame::offset. Nothing if the file has no code there.
  std::optional<uint64_t> address_at(uint64_t file_offset) const;

  // The reverse.
  std::optional<uint64_t> offset_at(uint64_t address) const;

  // Whether it is loaded at the addresses that the linker gave.
  bool is_fixed() const;

  // By address, and none overlap.
  const std::vector<Symbol>& functions() const;
  const Symbol* function_at(uint64_t address) const;

  // As function_at(), but in a stripped binary also a function that has no name.
  const Symbol* code_around(uint64_t address) const;

  // The function whose address the loader puts into that slot of the GOT. Empty if there is none.
  std::string_view import_at(uint64_t address) const;

  // The function there, and then those that are inlined, each into the one before. Empty if nothing is known.
  std::vector<SourceFrame> frames_at(uint64_t address) const;

  // Up to `size` bytes of code. Empty if there is none.
  std::string_view code(uint64_t address, uint64_t size) const;

 private:
  struct Parts;
  explicit Binary(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace ingle::native
