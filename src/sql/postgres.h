// The driver for PostgreSQL. No message of it holds a password.
#pragma once

#include "base/time.h"
#include "sql/database.h"

namespace ingle::sql {

struct PostgresSettings {
  static constexpr int kFewestConnections = 8;

  // A URL or key=value pairs, as libpq reads them. Its PG* variables give what is left out.
  std::string url;

  // The most that are open at once. Four are never lent for reading, so that queries cannot starve the writers, and of
  // the rest half go only to threads that are reading already, so that those can finish.
  int connections = 24;

  // How long the server may be silent before a call fails. The other limits are shares of it: 4/5 to wait for a lock,
  // 3/5 for a write transaction to be silent, and 1/3 to connect or to wait for a free connection.
  Nanos timeout = 15 * kSecond;

  // If false, a database that lacks our tables or has older ones is refused.
  bool migrate = true;

  // A cluster is closed while a data folder is copied into it. Only for whoever does that do transactions then work.
  bool is_filling = false;
};

// Connects, and brings the tables up to date. A database of a newer Ingle is refused untouched. Connections that are
// lost later are made anew.
Result<std::shared_ptr<Database>> open_postgres(const PostgresSettings& settings);

}  // namespace ingle::sql
