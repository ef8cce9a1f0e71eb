#pragma once

#include "store/query_memory.h"

namespace ingle {

// For work in the background. While this lives, the loans that its thread takes come out of what the queries leave
// unused, and make no query fail. The work must stop soon after is_wanted_back(), and its loans must end before this.
class SpareMemory {
 public:
  explicit SpareMemory(MemoryPool& queries);
  SpareMemory(const SpareMemory&) = delete;
  SpareMemory& operator=(const SpareMemory&) = delete;
  ~SpareMemory();

  bool is_wanted_back() const { return queries_.lent + own_.lent > queries_.capacity; }

  MemoryPool& pool() { return own_; }

 private:
  MemoryPool& queries_;
  MemoryPool own_;
};

}  // namespace ingle
