// The record, in a cluster's database, of the folder that is being copied into it.
#pragma once

#include <optional>
#include <string>

#include "sql/database.h"

namespace ingle::cluster {

struct FolderIdentity {
  std::string path;   // For messages only.
  int64_t print = 0;  // Of all that it holds.
};

// From begin() to finish() the cluster is closed: every transaction of a node fails. Only the run that began last can
// write, so one that was paused, or whose last commit is still on its way, does no harm. Thread-safe.
class Journal {
 public:
  enum Beginning { kNew, kResumed, kDoneBefore };

  explicit Journal(sql::Database& database);

  // Refuses a cluster that has nodes or data of its own. It also refuses one with a part of other contents, unless it
  // may `start_over`, which drops an unfinished copy. After kDoneBefore nothing has changed.
  Result<Beginning> begin(const FolderIdentity& folder, bool start_over);

  Result<sql::Lent> write();

  // Opens the cluster to nodes, in the same transaction as `last_changes`.
  Status finish(const std::function<Status(sql::Connection&)>& last_changes);

 private:
  sql::Database& database_;
  int64_t runner_;
};

}  // namespace ingle::cluster
