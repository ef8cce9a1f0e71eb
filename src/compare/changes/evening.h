// Adds processes up as if they were all alike, so that the sum does not move when an unusual one comes or goes.
#pragma once

#include <vector>

#include "compare/changes/hourly_stacks.h"

namespace ingle::changes {

// A row of hours for each of `node_count` nodes, in samples. `images` lead to those from the nodes of `stacks`.
// Cells that are not by process are only added up.
std::vector<float> even_sums(const HourlyStacks& stacks, const std::vector<uint32_t>& images, size_t node_count,
                             const ServiceFacts& facts);

uint64_t bytes_for_even_sums(const HourlyStacks& stacks, size_t node_count);

}  // namespace ingle::changes
