#pragma once

#include <span>

#include "store/scan.h"
#include "store/settings.h"

namespace ingle {

// Some of the spans of a part.
struct PartChoice {
  const Part* part = nullptr;
  std::vector<uint32_t> spans;

  static PartChoice all_of(const Part& part);
};

// Writes the chosen profiles that start in `range`, and their roll-ups, as a new pack. They must share a line tree and
// a day, and there must be one at least. The pack counts only once the result is in the catalog.
Result<PackRow> write_pack(Shelf& shelf, Snapshot& snapshot, std::span<const PartChoice> choices, TimeRange range,
                           const StoreSettings& settings, Deadline& deadline);

}  // namespace ingle
