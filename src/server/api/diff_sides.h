// The two sides that a request asks to have compared. Each is a stored selection, or files in the body.
#pragma once

#include "compare/comparison.h"
#include "query/merge.h"
#include "server/http/message.h"
#include "symbols/source_library.h"

namespace ingle {

struct DiffSide {
  std::string name;
  Runs runs;
  FindSource find_source;              // Empty if the server has none.
  std::shared_ptr<MemoryLoan> memory;  // Of a stored side.
};

struct DiffNeeds {
  Detail detail = Detail::kFunctions;
  bool replicates = false;
  Filter filter;
  Deadline deadline;
};

Result<DiffSide> read_diff_side(const Request& request, size_t side, const DiffNeeds& needs, Store& store,
                                SourceLibrary& library, const Limits& limits);

}  // namespace ingle
