#pragma once

#include <string>
#include <vector>

#include "store/snapshot.h"

namespace ingle {

struct Soundness {
  uint64_t packs = 0;
  uint64_t profiles = 0;
  uint64_t rollups = 0;
  std::vector<std::string> faults;  // Each names its file.
};

// Reads every byte. Each vector must fit its tree and add up to its stated totals, and each roll-up must equal the sum
// of its profiles, stack by stack. `progress` is told how many of how many bytes are done.
Result<Soundness> verify(Snapshot& snapshot, const std::function<void(uint64_t, uint64_t)>& progress = {});

// The parts of that, for whoever cannot keep one snapshot for so long. The second checks a line tree's head and packs.
void verify_listing_of_packs(const std::vector<TreeRow>& trees, const std::vector<PackRow>& packs, Soundness& verdict);
Status verify_trees(Snapshot& snapshot, const TreeRow& trees, Soundness& verdict,
                    const std::function<void(const PackRow&)>& on_checked);

// Damage is a kInternal failure that names the pack.
Status verify_pack(Snapshot& snapshot, const TreeRow& trees, const PackRow& pack);

}  // namespace ingle
