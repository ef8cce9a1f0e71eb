#pragma once

#include "sql/database.h"
#include "store/catalog.h"

namespace ingle {

// The catalog's operations as SQL, for SQLite and PostgreSQL alike.
Result<std::unique_ptr<CatalogReader>> read_catalog(sql::Database& database);
Result<std::unique_ptr<CatalogWriter>> write_catalog(sql::Database& database);

}  // namespace ingle
