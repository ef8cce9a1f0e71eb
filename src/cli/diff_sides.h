// What `ingle diff` compares: its words as sides, and those as runs.
#pragma once

#include <string>
#include <vector>

#include "cli/reading.h"
#include "compare/runs.h"

namespace ingle {

struct SideOptions {
  ViewOptions view;  // Its sources are BASE and TARGET, and its work is that of all sides.
  std::vector<std::vector<std::string>> base;
  std::vector<std::vector<std::string>> targets;
  std::string base_from;
  std::string base_to;
  std::string base_offset;
  std::vector<std::string> base_binaries;
};

void add_side_flags(Flags& flags, SideOptions& options);

// The base, and then each attempt. Each has its own sources and time, and no work.
Result<std::vector<ViewOptions>> sides_of(const SideOptions& options);

// For after all sides were read: refuses a binary that none of the sides that it was given for was of.
Status check_binaries_used(const std::vector<ViewOptions>& sides);

// Each file is a run. A server divides what it holds into runs.
Result<Runs> read_runs(const ViewOptions& side, Detail detail);

}  // namespace ingle
