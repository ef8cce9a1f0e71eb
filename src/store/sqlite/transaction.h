#pragma once

#include <functional>
#include <memory>

#include "store/catalog.h"
#include "store/sqlite/connection.h"

namespace ingle::sqlite {

// A connection with an open transaction. Its deleter hands it back.
using Lent = std::unique_ptr<Connection, std::function<void(Connection*)>>;

// The catalog's operations as SQL. BEGIN IMMEDIATE locks the whole database, and with it every tree.
std::unique_ptr<CatalogWriter> transaction_on(Lent connection);

}  // namespace ingle::sqlite
