// The catalog of a cluster.
#pragma once

#include <memory>

#include "sql/database.h"
#include "store/catalog.h"

namespace ingle {

// `database` comes from sql::open_postgres().
std::unique_ptr<Catalog> postgres_catalog(std::shared_ptr<sql::Database> database);

}  // namespace ingle
