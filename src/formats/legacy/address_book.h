#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profile/tree_builder.h"

namespace ingle::legacy {

// What a file says of its addresses, apart from the stacks. Each read_*() returns false for a line that is not its own.
class AddressBook {
 public:
  // A line of /proc/PID/maps, one such as "400000-fcb000: $build/server (@1000) BUILD_ID", or "build=/some/folder".
  bool read_mapping(std::string_view line);

  // "0x2b com.example.Shop.sell (Shop.java:12)". The number is an id, and no address.
  bool read_java_symbol(std::string_view line);

  // "0x4005d0 caller--inlined_callee", as the --raw option of jeprof and of gperftools' pprof writes it.
  bool read_raw_symbol(std::string_view line);

  bool empty() const { return regions_.empty() && symbols_.empty(); }

  // The name of the file that is mapped there, without its folder. Empty if there is none.
  std::string_view library_at(uint64_t address) const;

  // To be called before describe(), because tools take the first mapping for the program's.
  void add_main_mapping(TreeBuilder& tree) const;

  // One frame or, with inlining, several. Callers come first.
  std::vector<FrameId> describe(uint64_t address, TreeBuilder& tree) const;

 private:
  struct Region {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    std::string file;
    std::string build_id;
  };

  struct Symbol {
    std::vector<std::string> names;
    std::string file;
    int64_t line = 0;
    bool is_java = false;
  };

  static MappingId add_mapping(const Region& region, TreeBuilder& tree);
  bool read_variable(std::string_view line);
  std::string with_variable(std::string_view path) const;
  const Region* region_at(uint64_t address) const;
  const Symbol* symbol_at(uint64_t address) const;

  std::map<uint64_t, Region> regions_;  // By start. Only those with code from a file.
  std::map<uint64_t, Symbol> symbols_;
  std::map<std::string, std::string, std::less<>> variables_;
};

}  // namespace ingle::legacy
