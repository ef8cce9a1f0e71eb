// Moves profiles from the head into packs, and merges packs. Either way one transaction lists the new pack and removes
// what it replaces, so no query sees a profile twice or not at all, and a crash leaves only a file to sweep.
#pragma once

#include <map>
#include <set>

#include "base/deadline.h"
#include "jobs/pack_list.h"

namespace ingle {

class Packer {
 public:
  explicit Packer(Store& store) : store_(store) {}

  struct Outcome {
    bool changed = false;
    bool pending = false;  // Some work is due, and waits for uploads to pause.
    uint64_t head_profiles = 0;
  };

  // Needs Store::lock_upkeep(). If `eager`, nothing that is due waits. A failure of one tree does not stop the others.
  Result<Outcome> run(PackList& packs, bool eager, Deadline& deadline);

  // Changes nothing. `pending` says whether any profile is due to be packed.
  Result<Outcome> survey();

  // Packs all of the head, whatever its age.
  Status empty_head(Deadline& deadline);

 private:
  // What a tree's head had of past hours when it was last looked at.
  struct Backlog {
    uint64_t profiles = 0;
    int rounds = 0;
  };

  TimeRange open_starts() const;
  Nanos pack_length() const;
  Status pack_due(bool eager, Deadline& deadline, Outcome& outcome, std::set<TreeId>& busy);
  Status pack_head(TreeId lines, TimeRange open, Deadline& deadline);
  Status merge_due(PackList& list, const std::set<TreeId>& busy, Deadline& deadline, Outcome& outcome);
  Status merge(const std::vector<PackRow>& packs, Deadline& deadline);

  Store& store_;
  std::map<TreeId, Backlog> backlogs_;
};

// The trees of that id, which must be among `all`.
Result<TreeRow> find_trees(const Result<std::vector<TreeRow>>& all, TreeId lines);

}  // namespace ingle
