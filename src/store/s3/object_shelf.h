#pragma once

#include "store/s3/objects.h"

namespace ingle::s3 {

// The objects of one folder. A name has only letters, digits, dots, - and _, and is created only once, ever. The
// object is swept away unless a catalog lists it soon after it is finished.
std::unique_ptr<Shelf> object_shelf(std::shared_ptr<Objects> objects, std::string_view folder);

}  // namespace ingle::s3
