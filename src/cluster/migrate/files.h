// Copies the packs, blobs and binaries of a folder, with the rows that list them. Each is checked, written under a new
// name, and read back, packs and blobs before they are listed. So a later run passes over the packs and blobs that are
// listed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cluster/contents.h"
#include "cluster/migrate/journal.h"

namespace ingle::cluster {

struct CopySides {
  Contents& folder;
  Contents& cluster;
  Contents& witness;  // The cluster once more, with a cache of its own, so that what it reads comes from the bucket.
  Journal& journal;
};

struct CopiedFiles {
  uint64_t packs = 0;  // These three count those of earlier runs too.
  uint64_t lnt_profiles = 0;
  uint64_t binaries = 0;
  std::vector<std::string> left_out;  // A message for each, which names the damage.
  std::set<std::string> packs_left_out;
};

// Damage ends it, unless it may `skip_damaged`. The tables of runs must have been copied, if the folder `has_runs`.
Result<CopiedFiles> copy_files(const CopySides& sides, bool has_runs, bool skip_damaged, const StepProgress& progress);

}  // namespace ingle::cluster
