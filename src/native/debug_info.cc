#include "native/debug_info.h"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

#include "native/limits.h"

namespace ingle::native {
namespace {

// For estimates of memory.
constexpr uint64_t kBytesPerRange = 64;
constexpr uint64_t kBytesPerLine = 96;  // With libdw's own copy, which it makes to find the files.
constexpr uint64_t kBytesPerUnit = 2048;

int64_t number_in(Dwarf_Attribute* attribute) {
  Dwarf_Word number = 0;
  return dwarf_formudata(attribute, &number) == 0 && number <= INT32_MAX ? static_cast<int64_t>(number) : 0;
}

}  // namespace

void DebugInfo::Ranges::paint(uint64_t from, uint64_t to, uint32_t value) {
  if (from >= to) return;
  const uint32_t after = at(to);
  starts_.erase(starts_.lower_bound(from), starts_.upper_bound(to));
  starts_[from] = value;
  starts_[to] = after;
}

uint32_t DebugInfo::Ranges::at(uint64_t address) const { return std::prev(starts_.upper_bound(address))->second; }

Result<std::unique_ptr<DebugInfo>> DebugInfo::open(const ElfFile& file, const FindFiles& find_shared) {
  std::unique_ptr<DebugInfo> info(new DebugInfo());
  INGLE_ASSIGN(info->own_, DwarfFile::open(file));
  info->bytes_ = info->own_->memory_bytes();
  if (const std::string& id = info->own_->shared_build_id(); !id.empty()) {
    std::vector<ElfFile> found = find_shared ? find_shared(id) : std::vector<ElfFile>();
    if (found.empty()) {
      info->missing_build_id_ = id;
    } else {
      INGLE_ASSIGN(info->shared_, DwarfFile::open(info->shared_file_.emplace(std::move(found[0]))));
      info->shared_file_->stop_reading();
      dwarf_setalt(info->own_->get(), info->shared_->get());
      info->bytes_ += info->shared_->memory_bytes();
    }
  }
  for (const Section& section : file.sections()) {
    if (section.is_code()) info->code_.paint(section.address, section.address + section.size, 0);
  }
  info->find_units();
  return info;
}

void DebugInfo::find_units() {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die entry;
  // Asking for the entry below a skeleton would make libdw open the .dwo file that it names.
  while (dwarf_get_units(own_->get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
    if (entry.addr != nullptr) units_.push_back({entry});
  }
  // An inline function may be described by each unit that had a copy. The linker kept the first.
  for (size_t i = units_.size(); i-- > 0;) paint(units_[i].entry, unit_ranges_, static_cast<uint32_t>(i));
  bytes_ += units_.size() * kBytesPerUnit + unit_ranges_.size() * kBytesPerRange;
}

// What the linker dropped is still described, as if it were at or near address 0.
bool DebugInfo::paint(Dwarf_Die& entry, Ranges& ranges, uint32_t value) const {
  bool has_code = false;
  Dwarf_Addr base = 0;
  Dwarf_Addr from = 0;
  Dwarf_Addr to = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &from, &to)) > 0;) {
    if (code_.at(from) == kNone) continue;
    ranges.paint(from, to, value);
    has_code = true;
  }
  return has_code;
}

// Functions may be anywhere, even in a class within another function.
void DebugInfo::read_scopes(Unit& unit) {
  unit.is_read = true;
  std::vector<Scope> path(1);
  if (dwarf_child(&unit.entry, &path[0].entry) != 0) path.clear();
  Dwarf_Off reached = 0;
  while (!path.empty()) {
    auto [entry, scope] = path.back();
    if (dwarf_siblingof(&entry, &path.back().entry) != 0) path.back().entry.addr = nullptr;
    // Damage could lead back to entries that were read.
    if (dwarf_dieoffset(&entry) <= std::exchange(reached, dwarf_dieoffset(&entry))) break;
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && scope != kNone)) {
      const auto next = static_cast<uint32_t>(unit.scopes.size());
      const bool has_code = paint(entry, unit.innermost, next);
      if (has_code) unit.scopes.push_back({entry, tag == DW_TAG_subprogram ? kNone : scope});
      if (has_code || tag == DW_TAG_subprogram) scope = has_code ? next : kNone;
    }
    if (Dwarf_Die child; path.size() < kMaxDwarfDepth && dwarf_child(&entry, &child) == 0)
      path.push_back({child, scope});
    while (!path.empty() && path.back().entry.addr == nullptr) path.pop_back();
  }
  bytes_ += unit.scopes.size() * sizeof(Scope) + unit.innermost.size() * kBytesPerRange;
  read_lines(unit);
}

void DebugInfo::read_lines(Unit& unit) {
  Dwarf_Attribute attribute;
  Dwarf_Word place = 0;
  const std::string_view programs = own_->line_programs();
  if (dwarf_formudata(dwarf_attr(&unit.entry, DW_AT_stmt_list, &attribute), &place) != 0 || place >= programs.size())
    return;
  const auto is_code = [this](uint64_t address) { return code_.at(address) != kNone; };
  const auto [table, is_new] = line_tables_.try_emplace(place, programs.substr(place), own_->is_big_endian(), is_code);
  unit.lines = &table->second;
  if (is_new) bytes_ += unit.lines->size() * kBytesPerLine;
}

std::vector<SourceFrame> DebugInfo::frames_at(uint64_t address) {
  const uint32_t index = unit_ranges_.at(address);
  if (index == kNone) return {};
  Unit& unit = units_[index];
  if (!unit.is_read) read_scopes(unit);

  std::vector<SourceFrame> frames = {line_at(unit, address)};
  for (uint32_t scope = unit.innermost.at(address); scope != kNone;) {
    Dwarf_Die& entry = unit.scopes[scope].entry;
    describe(entry, frames.back());
    if ((scope = unit.scopes[scope].caller) == kNone) break;
    Dwarf_Attribute attribute;
    frames.push_back({.file = file_in(dwarf_attr(&entry, DW_AT_call_file, &attribute)),
                      .line = number_in(dwarf_attr(&entry, DW_AT_call_line, &attribute)),
                      .column = number_in(dwarf_attr(&entry, DW_AT_call_column, &attribute))});
  }
  std::reverse(frames.begin(), frames.end());
  return frames;
}

SourceFrame DebugInfo::line_at(Unit& unit, uint64_t address) {
  const LineRow* row = unit.lines != nullptr ? unit.lines->row_at(address) : nullptr;
  Dwarf_Files* files = nullptr;
  if (row == nullptr || dwarf_getsrcfiles(&unit.entry, &files, nullptr) != 0) return {};
  return {.file = path_of(dwarf_filesrc(files, row->file, nullptr, nullptr), unit.entry),
          .line = row->line,
          .column = row->column};
}

void DebugInfo::describe(Dwarf_Die& function, SourceFrame& frame) {
  Dwarf_Attribute attribute;
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    const char* name = dwarf_formstring(dwarf_attr_integrate(&function, kind, &attribute));
    if (name != nullptr && frame.name.empty()) frame.name = name;
  }
  const std::string declared_in = file_in(dwarf_attr_integrate(&function, DW_AT_decl_file, &attribute));
  // An instruction that stands for several lines has none, and then its file means nothing.
  if (frame.line == 0 && !declared_in.empty()) frame.file = declared_in;
  if (frame.file == declared_in)
    frame.start_line = number_in(dwarf_attr_integrate(&function, DW_AT_decl_line, &attribute));
}

// The number counts in the attribute's own unit, which after link-time optimisation is not that of the code.
std::string DebugInfo::file_in(Dwarf_Attribute* attribute) {
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Half version = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(attribute, &index) != 0 ||
      dwarf_cu_die(attribute->cu, &unit, &version, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return "";
  }
  return path_of(dwarf_filesrc(files, index, nullptr, nullptr), unit);
}

const std::string& DebugInfo::path_of(const char* file, Dwarf_Die& unit) {
  const auto [known, is_new] = paths_.try_emplace(file);
  if (!is_new || file == nullptr) return known->second;
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  const std::filesystem::path base = folder != nullptr && folder[0] == '/' && file[0] != '<' ? folder : "";
  known->second = (base / file).lexically_normal().string();
  bytes_ += known->second.size() + kBytesPerRange;
  return known->second;
}

}  // namespace ingle::native
