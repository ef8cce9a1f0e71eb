// The bodies of LNT's requests. Every mistake is kBadInput, and its message starts with the key at fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runs/catalog.h"
#include "runs/json_tree.h"

namespace ingle::runs {

struct Submission {
  NewRun run;                      // Without what the store decides: the time, the files and the UUIDs not given.
  std::vector<std::string> blobs;  // One for each of run.profiles.
};

Result<Submission> read_submission(std::string_view json);

// For the name of a suite, a machine or a commit, which must be able to stand as one segment of a path.
Status check_segment(std::string_view name);

// What the body of a PATCH leaves out stays as it is, and a null clears.
Status apply_changes(const Json& changes, Machine& machine);
Status apply_changes(const Json& changes, Commit& commit);

}  // namespace ingle::runs
