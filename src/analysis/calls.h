// Who calls a function, and what it calls.
#pragma once

#include <string>
#include <vector>

#include "analysis/top.h"
#include "base/pattern.h"

namespace ingle {

struct CallEdge {
  std::string name;
  Number total;          // Of the samples that hold this call. Each counts once, however often it does.
  bool inlined = false;  // Everywhere.
};

struct FunctionCalls {
  FunctionCost cost;
  std::vector<CallEdge> callers;  // Both by the magnitude of total.
  std::vector<CallEdge> callees;
};

struct Calls {
  std::vector<FunctionCalls> functions;  // By total.
  size_t function_count = 0;             // That match, before the limit.
  std::vector<std::string> near_names;   // If none matches: what may have been meant.
};

// Functions are found as for a listing: see FunctionSearch. A `limit` of 0 keeps every function that matches.
Calls calls_of(const Profile& profile, const Column& column, const Pattern& pattern, size_t limit);

}  // namespace ingle
