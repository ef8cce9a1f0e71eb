// The functions of a binary, from whichever tables it has.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "native/binary.h"

namespace ingle::native {

// By the address of a slot in the GOT: the name of what the loader puts there.
using Imports = std::map<uint64_t, std::string_view>;

// It never changes once it is made. The files must outlive it.
class SymbolTable {
 public:
  // `named` is the file with the fullest table. `code` is the one with the code, or null.
  SymbolTable(const ElfFile& named, const ElfFile* code);

  const std::vector<Symbol>& functions() const { return functions_; }
  const Symbol* function_at(uint64_t address) const;
  const Imports& imports() const { return imports_; }

 private:
  void read_imports(const ElfFile& file, const Section& relocations);
  void add_stubs(const ElfFile& file);

  std::vector<Symbol> functions_;
  Imports imports_;
  std::deque<std::string> stub_names_;
};

// The stubs in a section of the PLT, in order, each with the name of its import.
std::vector<Symbol> find_stubs(Machine machine, uint64_t address, std::string_view code, const Imports& imports);

// From the table that Go's runtime reads, which stripping leaves. It knows those of Go 1.18 and later.
std::vector<Symbol> go_functions(const ElfFile& file);

// By address and with no names, from the table for unwinding, which stripping leaves too.
std::vector<Symbol> unwound_functions(const ElfFile& file);

// Of functions by address. Null if none holds it.
const Symbol* find_function(const std::vector<Symbol>& functions, uint64_t address);

}  // namespace ingle::native
