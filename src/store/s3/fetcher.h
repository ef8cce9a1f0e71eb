#pragma once

#include <condition_variable>
#include <deque>
#include <functional>

#include "base/worker_pool.h"
#include "store/s3/block_cache.h"
#include "store/shelf.h"

namespace ingle::s3 {

// Brings blocks into the cache: neighbours in one request, several requests at once, and no block twice at a time.
// Thread-safe.
class Fetcher {
 public:
  static constexpr uint64_t kMostBlocksInRequest = 4 * kMiB / kBlockBytes;

  // Gives fewer bytes only where the object ends.
  using Source = std::function<Result<std::string>(const std::string& object, ByteRange range)>;

  Fetcher(BlockCache& cache, Source source);
  ~Fetcher();

  BlockCache& cache() { return cache_; }

  // For a block that the cache was found to lack. Up to `count` blocks, from that one on, come in the same request.
  // One past the object's end is empty.
  Result<Block> fetch(const BlockKey& key, uint64_t count, Patience patience);

  // It does not wait. What would take too much of the cache at once is left out.
  void prefetch(const std::string& object, const std::vector<ByteRange>& ranges);

 private:
  // One request.
  struct Flight {
    BlockKey first;
    uint64_t count = 0;
    bool is_started = false;
    std::optional<Result<std::shared_ptr<const std::string>>> outcome;
  };

  // These need the mutex.
  bool is_lacking(const BlockKey& key) const { return !flights_.contains(key) && !cache_.has(key); }
  std::shared_ptr<Flight> add_flight(const BlockKey& first, uint64_t count);
  void queue(const std::shared_ptr<Flight>& flight, bool is_urgent);
  void run(const std::shared_ptr<Flight>& flight, std::unique_lock<std::mutex>& lock);
  bool wait(const std::shared_ptr<Flight>& flight, Patience patience, std::unique_lock<std::mutex>& lock);

  void run_next();
  Result<std::shared_ptr<const std::string>> bring(const BlockKey& first, uint64_t count);

  BlockCache& cache_;
  Source source_;
  std::mutex mutex_;  // Guards the next four, and the flights.
  std::map<BlockKey, std::shared_ptr<Flight>> flights_;
  std::deque<std::shared_ptr<Flight>> queue_;
  Nanos impatient_until_ = 0;
  std::condition_variable landed_;
  WorkerPool workers_;
};

}  // namespace ingle::s3
