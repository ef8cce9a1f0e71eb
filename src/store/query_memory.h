// The memory that the running queries share.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "base/result.h"

namespace ingle {

struct MemoryPool {
  uint64_t capacity = 0;
  std::atomic<uint64_t> lent = 0;
};

// One query's share of the pool, by its own estimate. It is given back on destruction.
class MemoryLoan {
 public:
  explicit MemoryLoan(MemoryPool& pool) : pool_(&pool) {}
  MemoryLoan(MemoryLoan&& other) noexcept : pool_(other.pool_), bytes_(std::exchange(other.bytes_, 0)) {}
  MemoryLoan& operator=(MemoryLoan&& other) = delete;
  ~MemoryLoan() { pool_->lent -= bytes_; }

  // A kTooLarge failure if the whole pool would not do, and kUnavailable if others have the rest.
  Status grow_to(uint64_t bytes) { return bytes <= bytes_ ? Status() : grow(bytes); }

 private:
  Status grow(uint64_t bytes);

  MemoryPool* pool_;
  uint64_t bytes_ = 0;
};

}  // namespace ingle
