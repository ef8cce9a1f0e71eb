#pragma once

#include "sql/sqlite.h"

namespace ingle::sqlite {

using Connection = sql::SqliteConnection;
using sql::Parameter;
using sql::Parameters;
using sql::Row;

}  // namespace ingle::sqlite
