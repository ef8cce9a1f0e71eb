// The versions of the tables in PostgreSQL. The table ingle_schema has the one that a database is at.
#pragma once

#include <cstdint>
#include <span>

#include "base/result.h"

namespace ingle::sql {

class PostgresConnection;

struct Migration {
  int64_t version;  // The one that it leads to. Several may share it.
  const char* script;
};

// All of them, by version. schema.cc has them.
std::span<const Migration> migrations();

// Runs those that the database lacks, all or none, or only checks that there are none. Of several nodes that start at
// once, one does it and the others wait.
Status migrate(PostgresConnection& connection, std::span<const Migration> all, bool may_change);

// Makes the transaction fail if another node has migrated since we started, or if the cluster is closed and we are not
// `filling` it. Neither can come about until it ends.
Status queue_version_check(PostgresConnection& connection, bool filling);

}  // namespace ingle::sql
