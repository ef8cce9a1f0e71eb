// What the names of snapshot files tell: when each was taken, and which are of one process.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"

namespace ingle {

// As in "heap-2026-03-01T12:30:00Z", "20260301_1230" or "heap.1772368200.pb.gz".
std::optional<Nanos> time_in_name(std::string_view path);

// For each path, a pattern that it shares with the other snapshots of its process, such as "pod-3/heap-*". They differ
// only in a time or a counter. Where names tell nothing, the files of a folder are taken for one process.
std::vector<std::string> processes_in_names(std::span<const std::string> paths);

}  // namespace ingle
