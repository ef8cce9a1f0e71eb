#pragma once

#include "base/files.h"
#include "store/shelf.h"

namespace ingle {

// A shelf in a folder, which must exist.
std::unique_ptr<Shelf> local_shelf(std::string folder);

// For other processes than the server: while the result lives, no file is removed from the folder.
Result<Descriptor> hold_shelf(const std::string& folder);

}  // namespace ingle
