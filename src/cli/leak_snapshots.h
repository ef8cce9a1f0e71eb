// The search for leaks in files and live processes.
#pragma once

#include "cli/reading.h"
#include "compare/leaks/leak.h"

namespace ingle {

struct SnapshotOptions {
  SourceOptions read;
  std::string type;
  std::string interval;
  std::string duration;
  native::BinarySearch binaries;
};

// What cannot be read is left out with a warning, unless that is everything.
Result<LeakReport> find_leaks_in_snapshots(const SnapshotOptions& options);

}  // namespace ingle
