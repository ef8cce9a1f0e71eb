// The routes for machine code.
#pragma once

#include "analysis/function_search.h"
#include "query/binary_library.h"
#include "server/api/queries.h"
#include "symbols/source_library.h"

namespace ingle {

// /api/v1/binaries and /api/v1/instructions.
void add_native_routes(Routes& routes, QueryRoutes& queries, BinaryLibrary& binaries, SourceLibrary& source_code);

// From `function`, `exact` and `limit`.
struct InstructionsRequest {
  FunctionSearch search;
  uint64_t limit = 0;
};

Result<InstructionsRequest> instructions_request(const Request& request);

}  // namespace ingle
