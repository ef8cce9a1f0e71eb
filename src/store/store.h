#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "store/query_memory.h"
#include "store/settings.h"
#include "store/snapshot.h"
#include "store/upload.h"

namespace ingle {

class TreeNamer;

// Where a store's bytes are.
struct Backend {
  std::unique_ptr<Catalog> catalog;
  std::unique_ptr<Shelf> shelf;
};

// Keeps profiles as vectors over the trees of their service. Thread-safe.
class Store {
 public:
  static Result<std::unique_ptr<Store>> open(Backend backend, StoreSettings settings, const Clock& clock);

  // Returns when the upload is on disk and visible. Uploads that arrive together share one commit.
  Result<Receipt> add(const Upload& upload) { return add_all({&upload, 1}).front(); }
  std::vector<Result<Receipt>> add_all(std::span<const Upload> uploads);

  // The starts that uploads may have now.
  TimeRange accepted_starts() const;

  Result<Snapshot> read();

  const StoreSettings& settings() const { return settings_; }
  MemoryPool& query_memory() { return query_memory_; }
  DamageList& damage() { return damage_; }
  Nanos now() const { return clock_.now(); }

  // What queries name bare frames with, or null. It is set before the first of them, and outlives the last.
  TreeNamer* namer() const { return namer_; }
  void set_namer(TreeNamer& namer) { namer_ = &namer; }

  // The rest is for the upkeep.

  Catalog& catalog() { return *backend_.catalog; }
  Shelf& shelf() { return *backend_.shelf; }
  Cache& cache() { return cache_; }

  // Runs one transaction in turn with the uploads.
  Status change(const std::function<Status(CatalogWriter&)>& fill);

  // Until it is replaced, each change() asks `fence` just before its commit, and fails with it. Needs lock_upkeep().
  void fence_changes(std::function<Status(CatalogWriter&)> fence) { fence_ = std::move(fence); }

  // Held by whoever writes packs or removes anything, from the snapshot that the work starts with to its commit.
  std::unique_lock<std::mutex> lock_upkeep() { return std::unique_lock(upkeep_mutex_); }

  // Removes the files that the catalog does not list, once no snapshot can be reading them. Needs lock_upkeep().
  // Returns how many are still there.
  Result<size_t> sweep();

  void refuse_starts_before(Nanos horizon) { horizon_ = std::max(horizon_.load(), horizon); }

  // Grows with each commit of uploads.
  uint64_t commit_count() const { return commit_count_; }
  // Grows with each change().
  uint64_t change_count() const { return change_count_; }

 private:
  struct Waiter {
    const Upload* upload;
    std::optional<Result<Receipt>> outcome;
  };

  Store(Backend backend, StoreSettings settings, const Clock& clock);
  Status check_time(const Timing& timing) const;
  void commit_waiting(std::unique_lock<std::mutex>& lock);
  std::vector<Result<Receipt>> commit(const std::vector<const Upload*>& uploads);
  Result<std::vector<Result<Receipt>>> commit_once(std::span<const Upload* const> uploads);
  std::shared_ptr<void> hold_packs();

  Backend backend_;
  StoreSettings settings_;
  const Clock& clock_;
  Cache cache_;
  MemoryPool query_memory_;
  DamageList damage_;
  TreeNamer* namer_ = nullptr;
  std::atomic<Nanos> horizon_ = 0;
  std::atomic<uint64_t> commit_count_ = 0;
  std::atomic<uint64_t> change_count_ = 0;

  std::mutex mutex_;  // Guards the next three, and each waiter's outcome.
  std::vector<Waiter*> waiting_;
  bool committing_ = false;
  size_t waiting_changes_ = 0;
  std::condition_variable committed_;

  std::mutex holds_mutex_;  // Guards the next two.
  uint64_t next_hold_ = 0;
  std::set<uint64_t> holds_;

  std::mutex upkeep_mutex_;
  std::function<Status(CatalogWriter&)> fence_;
  std::map<std::string, uint64_t> unlisted_;  // Files to remove, each with the first hold that cannot have seen it.
};

}  // namespace ingle
