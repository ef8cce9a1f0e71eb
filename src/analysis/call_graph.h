// The functions that matter most, and the calls between them. web/src/file/call-graph.ts does the same for a file.
#pragma once

#include <string>
#include <vector>

#include "analysis/reshape.h"
#include "analysis/top.h"

namespace ingle {

struct CallGraph {
  struct Call {
    uint32_t caller = 0;  // Indexes into `functions`.
    uint32_t callee = 0;
    Number total;           // Of the samples that hold this call. Each counts once, however often it does.
    bool indirect = false;  // Always through functions that were left out.
  };

  std::vector<FunctionCost> functions;  // By the magnitude of total, then by name.
  std::vector<std::string> packages;    // Of each of those.
  std::vector<Call> calls;              // By caller, then by callee.
  size_t function_count = 0;            // Before the limit.
};

// Keeps the `limit` functions in which most is spent or branches off, which is a function's total less its heaviest
// call. Those that only pass the work on thus go first. A limit of 0 keeps all.
CallGraph call_graph(const Profile& profile, const Column& column, const Reshaping& shape, size_t limit);

}  // namespace ingle
