// The second pass: reads each process on its own, in the hours around the suspects.
#pragma once

#include <vector>

#include "compare/changes/spelling.h"
#include "compare/changes/suspects.h"

namespace ingle::changes {

// What one process has of one suspect in one hour. Values are in samples.
struct Testimony {
  size_t hour = 0;  // Its index.
  const Presence* presence = nullptr;
  double part = 0;
  double reference = 0;
  double whole = 0;
  double expected = 0;  // The part, if it were to the reference as in the series.
};

// How stored stacks come to be nodes of the series.
struct StackPath {
  StackFolder& folder;
  const std::vector<Respelling>& respellings;
  const StackSeries& series;
  double sample_value = 1;
};

// A list for each suspect. It points into `facts`.
Result<std::vector<std::vector<Testimony>>> hear_processes(const std::vector<Suspect>& suspects,
                                                           const ServiceFacts& facts, const StackPath& path,
                                                           StackSource& source);

}  // namespace ingle::changes
