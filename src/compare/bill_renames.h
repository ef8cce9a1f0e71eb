// A deploy inside a range leaves both names of a renamed function on that side, and matching cannot pair those.
#pragma once

#include <vector>

#include "compare/bill_consensus.h"

namespace ingle {

// The accounts, with each that only one side has joined to the one that its cost has moved to or from, under the newer
// name. `ratio` is how much they would have grown with no change of their own. Those below `least` are left alone.
std::vector<BillAccounts::Account> join_renamed(const JointTree& tree, const BillAccounts& books,
                                                const Consensus& consensus, double ratio, double least);

}  // namespace ingle
