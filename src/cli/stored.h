// Sources that a server holds: selectors, pins and single profiles.
#pragma once

#include "cli/asking.h"
#include "profile/transfer.h"
#include "profile/tree_copy.h"

namespace ingle {

// What a command needs of stored profiles. The less it is, the more of it comes from roll-ups.
struct Needs {
  Detail detail = Detail::kFunctions;
  std::optional<std::vector<std::string>> labels = std::vector<std::string>();  // Nothing means all those of samples.
  bool all_types = false;                                                       // Of the chosen type's kind of profile.
  bool as_runs = false;  // See merge_as_runs(), which sets the labels and types.
};

// A file of that name wins.
bool is_stored(const std::string& source);

struct StoredRequest {
  RangeOptions range;
  std::string type;
  std::string at;
  std::vector<std::string> where;
  Needs needs;
  bool match = false;
};

// The server merges, and everything else is done here as for a file.
Result<Transfer> load_stored(const std::string& source, const StoredRequest& request);

}  // namespace ingle
