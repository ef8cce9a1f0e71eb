#pragma once

#include <memory>
#include <string>

#include "base/files.h"
#include "store/sqlite/connection.h"

namespace ingle::sqlite {

// Makes the folder if need be, takes its lock and checks its format. The lock lasts while the result lives.
Result<Descriptor> claim_folder(const std::string& folder);

// A connection to the database that takes all commits, with its tables in place.
Result<std::unique_ptr<Connection>> open_head(const std::string& folder);

}  // namespace ingle::sqlite
