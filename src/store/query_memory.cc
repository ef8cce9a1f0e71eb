#include "store/query_memory.h"

#include <fmt/core.h>

#include "base/limits.h"

namespace ingle {

Status MemoryLoan::grow(uint64_t bytes) {
  if (bytes > pool_->capacity) {
    return fail(Fault::kTooLarge,
                fmt::format("the query needs more than the {} MiB that queries may use (half of storage.memory); "
                            "ask for a shorter time, fewer processes or fewer labels",
                            pool_->capacity / kMiB));
  }
  if ((pool_->lent += bytes - std::exchange(bytes_, bytes)) <= pool_->capacity) return {};
  return fail(Fault::kUnavailable,
              "other queries are using the memory that this one needs (storage.memory); try again");
}

}  // namespace ingle
