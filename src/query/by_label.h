// A selection taken apart: by the values of a label, or into its single profiles.
#pragma once

#include "analysis/breakdown.h"
#include "query/tally.h"

namespace ingle {

struct BrokenDown {
  Summary summary;
  Breakdown breakdown;
};

// The label that tells the processes apart. The usual names come first, and failing those, the one with most values.
std::string label_of_processes(const Query& query);

// An empty `label` means that one.
Result<BrokenDown> break_down(Query& query, const Topic& topic, std::string label, size_t limit);

struct StoredProfile {
  ProfileId id;
  Labels labels;
  Timing timing;
  Number total;  // Of the topic, in the samples that the selector lets through.
};

enum class ProfileOrder { kHeaviest, kNewest, kOldest };

// The profiles from number `offset` on, `limit` at most.
Result<std::vector<StoredProfile>> single_profiles(Query& query, const Topic& topic, ProfileOrder order, size_t offset,
                                                   size_t limit);

}  // namespace ingle
