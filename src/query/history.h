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

// Fails if the selection has `at`.
Status check_is_over_time(const Query& query);

// A step below an hour means reading every profile. If those are too many, it is kept for short ranges.
Nanos step_to_draw(const History& hours, bool has_too_many);

// The height of the whole comes from digests, and the topic's share of it from vectors.
Result<Charted> chart(Query& query, const HistoryOptions& options);

}  // namespace ingle
