#include "store/query_memory.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "store/spare_memory.h"

namespace ingle {
namespace {

thread_local SpareMemory* spare_of_thread = nullptr;

}  // namespace

SpareMemory::SpareMemory(MemoryPool& queries) : queries_(queries), own_{queries.capacity} { spare_of_thread = this; }

SpareMemory::~SpareMemory() { spare_of_thread = nullptr; }

Status MemoryLoan::grow(uint64_t bytes) {
  SpareMemory* const spare = spare_of_thread;
  if (spare != nullptr && bytes_ == 0) pool_ = &spare->pool();
  if (bytes > pool_->capacity) {
    return fail(Fault::kTooLarge,
                fmt::format("the query needs more than the {} MiB that queries may use (half of storage.memory); "
                            "ask for a shorter time, fewer processes or fewer labels",
                            pool_->capacity / kMiB));
  }
  const uint64_t lent = pool_->lent += bytes - std::exchange(bytes_, bytes);
  if (spare != nullptr ? !spare->is_wanted_back() : lent <= pool_->capacity) return {};
  return fail(Fault::kUnavailable,
              "other queries are using the memory that this one needs (storage.memory); try again");
}

}  // namespace ingle
