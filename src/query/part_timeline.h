// The timeline of a part of each profile: of a topic, or of the samples that a selector picks.
#pragma once

#include "analysis/timeline.h"
#include "query/tally.h"

namespace ingle {

struct PartTimeline {
  Timeline timeline;  // Lines for the values of the label that have a selected sample.
  Sum matched;        // As in Tallies.
};

// Reads every profile, and draws each process's own part as timeline() draws its whole. `group_by` is empty or a label
// of processes.
Result<PartTimeline> part_timeline(Query& query, const Topic& topic, const std::string& group_by, Nanos step);

}  // namespace ingle
