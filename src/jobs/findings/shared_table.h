#pragma once

#include "jobs/findings/finding_table.h"
#include "jobs/tenure.h"

namespace ingle {

// The table as a node of a cluster has it. Any node dismisses, but a search is saved or forgotten only in a transaction
// that has checked the lease, so that one which was paused cannot replace a later one.
std::unique_ptr<FindingTable> shared_finding_table(std::shared_ptr<sql::Database> database, AskTenure ask_tenure);

}  // namespace ingle
