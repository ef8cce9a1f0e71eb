// The lines of one unit of DWARF, by address.
//
// libdw sorts all the rows of a unit into one list. GNU ld leaves those of the functions that it dropped at address 0,
// and a long one then reaches into real code, whose rows it is mixed with. So this runs the line program itself.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace ingle::native {

struct LineRow {
  uint64_t from = 0;
  uint64_t to = 0;
  uint32_t file = 0;  // Among those of the unit.
  uint32_t line = 0;
  uint32_t column = 0;
};

class LineTable {
 public:
  // `program` starts at the unit's place in .debug_line. A sequence is kept if it starts in code. Damage ends the
  // table.
  LineTable(std::string_view program, bool is_big_endian, const std::function<bool(uint64_t)>& is_code);

  // Null if no row covers it.
  const LineRow* row_at(uint64_t address) const;
  size_t size() const { return rows_.size(); }

 private:
  std::vector<LineRow> rows_;  // By address.
};

}  // namespace ingle::native
