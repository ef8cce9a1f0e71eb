// A function's cost by the values of a label, with those first that differ from the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/number.h"

namespace ingle {

struct BreakdownRow {
  std::string value;         // Empty for what lacks the label.
  Number total;              // The rows' totals add up to that of the whole selection.
  double share = 0;          // Of all that the selection has with this value.
  double level = 0;          // Units a second, or a gauge's height, while its processes were there.
  double process_level = 0;  // The same for one of them, on average. 0 if rows are not meant to be alike in that.
  uint64_t processes = 0;
  uint64_t profiles = 0;
  double samples = 0;  // How many stand behind `share`, or 0 if that is not known.
  double score = 0;    // Its distance from the median row, in robust standard deviations. Above it is positive.
  bool unusual = false;
};

struct Breakdown {
  std::string label;
  std::vector<BreakdownRow> rows;
  size_t row_count = 0;  // Before the limit.
};

// Scores the rows by their share, and by their level for one process, whichever stands out more.
// The unusual ones come first, by score, and then the others by total. A `limit` of 0 keeps every row.
Breakdown rank_breakdown(std::string label, std::vector<BreakdownRow> rows, size_t limit);

}  // namespace ingle
