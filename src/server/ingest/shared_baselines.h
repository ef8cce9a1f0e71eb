#pragma once

#include <atomic>

#include "server/ingest/cumulative_uploads.h"
#include "sql/database.h"

namespace ingle {

// CumulativeUploads for a cluster, where one process's uploads reach any node in turn. A stream is a row in the
// database, with the profiles that make the delta's state again. Thread-safe.
class SharedBaselines {
 public:
  explicit SharedBaselines(sql::Database& database) : database_(database) {}

  Result<CumulativeUploads::Change> next(const std::string& key, std::string_view pprof, Nanos taken, Nanos now);

 private:
  Status forget_silent(sql::Connection& connection, Nanos now);

  sql::Database& database_;
  std::atomic<Nanos> next_forgetting_ = 0;
};

}  // namespace ingle
