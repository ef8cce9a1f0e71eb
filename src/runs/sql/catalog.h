// The catalog of runs as tables, in SQLite or PostgreSQL.
#pragma once

#include "runs/catalog.h"
#include "sql/database.h"

namespace ingle::runs {

// The database must have the tables. Any number of catalogs may share them.
std::unique_ptr<Catalog> catalog_in(std::shared_ptr<sql::Database> database);

// Any other change to the tables, in one transaction that keeps count of their room.
Status change_rows(sql::Database& database, const std::function<Status(sql::Connection&)>& change);

}  // namespace ingle::runs
