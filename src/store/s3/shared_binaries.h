#pragma once

#include "store/binary_shelf.h"
#include "store/s3/objects.h"

namespace ingle::s3 {

// Binaries whose list is in PostgreSQL. It knows of none until it is refreshed.
std::unique_ptr<BinaryShelf> shared_binaries(std::shared_ptr<Objects> objects);

}  // namespace ingle::s3
