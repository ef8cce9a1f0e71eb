// `ingle list --asm`, for any profile that has addresses.
#pragma once

#include <string>

#include "analysis/instructions.h"
#include "cli/reading.h"

namespace ingle {

struct FoundInstructions {
  InstructionListing listing;
  std::vector<std::string> missing;  // For people.
};

// From the binaries here or else, for one stored selection, from those that its server has.
Result<FoundInstructions> find_instructions(const ViewOptions& options, View& view, const std::string& pattern,
                                            uint64_t limit);

}  // namespace ingle
