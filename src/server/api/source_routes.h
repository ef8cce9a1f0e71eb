// The routes that show lines and source code.
#pragma once

#include "server/api/queries.h"
#include "symbols/source_library.h"

namespace ingle {

// /api/v1/lines and /api/v1/source.
void add_source_routes(Routes& routes, QueryRoutes& queries, SourceLibrary& library);

// The two halves of /api/v1/source.
Result<FunctionClues> clues_of(const Request& request);
Response source_response(bool is_configured, const FunctionSource& source);

}  // namespace ingle
