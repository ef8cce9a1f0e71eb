// Lines and inlined functions, by address.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "native/binary.h"
#include "native/dwarf_file.h"
#include "native/line_table.h"

namespace ingle::native {

// libdw finds a unit by .debug_aranges, which clang does not write, so this has indexes of its own. Each unit's is made
// when it is first asked. For one thread at a time, as libdw is.
class DebugInfo {
 public:
  // `file` must outlive it.
  static Result<std::unique_ptr<DebugInfo>> open(const ElfFile& file, const FindFiles& find_shared);

  // The build id of dwz's file, if that was not found. The names of many inlined functions are in it.
  const std::string& missing_build_id() const { return missing_build_id_; }

  uint64_t memory_bytes() const { return bytes_; }

  // Outermost first. Code that has lines and no function, as from assembly, has one frame with no name.
  std::vector<SourceFrame> frames_at(uint64_t address);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // Each key starts a range of addresses with that value.
  class Ranges {
   public:
    // Over whatever was there.
    void paint(uint64_t from, uint64_t to, uint32_t value);
    uint32_t at(uint64_t address) const;
    size_t size() const { return starts_.size(); }

   private:
    std::map<uint64_t, uint32_t> starts_ = {{0, kNone}};
  };

  // A function, or one place where it is inlined.
  struct Scope {
    Dwarf_Die entry;
    uint32_t caller = kNone;
  };

  struct Unit {
    Dwarf_Die entry;
    bool is_read = false;
    std::vector<Scope> scopes;
    Ranges innermost;
    const LineTable* lines = nullptr;
  };

  DebugInfo() = default;
  void find_units();
  void read_scopes(Unit& unit);
  void read_lines(Unit& unit);
  bool paint(Dwarf_Die& entry, Ranges& ranges, uint32_t value) const;
  SourceFrame line_at(Unit& unit, uint64_t address);
  void describe(Dwarf_Die& function, SourceFrame& frame);
  std::string file_in(Dwarf_Attribute* attribute);
  const std::string& path_of(const char* file, Dwarf_Die& unit);

  std::optional<ElfFile> shared_file_;  // Each of these three uses those before it.
  std::unique_ptr<DwarfFile> shared_;
  std::unique_ptr<DwarfFile> own_;
  std::string missing_build_id_;
  Ranges code_;
  Ranges unit_ranges_;
  std::vector<Unit> units_;
  std::map<uint64_t, LineTable> line_tables_;           // By their place in the section.
  std::unordered_map<const char*, std::string> paths_;  // By libdw's own text.
  uint64_t bytes_ = 0;
};

}  // namespace ingle::native
