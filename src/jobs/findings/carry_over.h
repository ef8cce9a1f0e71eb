#pragma once

#include <span>

#include "jobs/findings/finding_table.h"

namespace ingle {

// Gives each of `found` the id and age of the one in `known` that it is, although its time or size has moved, or else
// new ones. All are of one service and kind.
void carry_over(std::span<const FindingRow> known, std::span<FindingRow> found, Nanos now);

}  // namespace ingle
