// A selection, or a function or category in it, over time.
#pragma once

#include "query/tally.h"

namespace ingle {

struct HistoryOptions {
  Topic topic;
  std::string group_by;   // A label of processes or samples, with a line for each value.
  Nanos step = 0;         // 0 picks a fitting one.
  size_t most_lines = 0;  // The highest are kept. 0 keeps all.
};

struct Charted {
  Summary summary;  // Of the profiles that are still stored. Days from the archive are only in the timeline.
  Timeline timeline;
};

// The height of the whole comes from digests, and the topic's share of it from vectors.
Result<Charted> chart(Query& query, const HistoryOptions& options);

}  // namespace ingle
