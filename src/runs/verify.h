#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runs/catalog.h"
#include "store/shelf.h"

namespace ingle::runs {

struct Verdict {
  uint64_t runs = 0;
  uint64_t profiles = 0;
  std::vector<std::string> faults;
};

// Reads every row and every blob, which must be as it was submitted. One that was unreadable then is no fault.
// `progress` is told how many of how many bytes are done.
Result<Verdict> verify(Catalog& catalog, Shelf& blobs, const std::function<void(uint64_t, uint64_t)>& progress);

}  // namespace ingle::runs
