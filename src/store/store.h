#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "store/catalog.h"
#include "store/records.h"
#include "store/tree_cache.h"
#include "store/upload.h"

namespace ingle {

// A service's two trees, with every node that the profiles in one snapshot refer to.
struct StoredTrees {
  CallTree lines;
  CallTree functions;
  Prefix<NodeId> function_nodes;  // By line node.
};

// One consistent view of the store. For one thread, and no longer than the store lives.
class Snapshot {
 public:
  Snapshot(std::unique_ptr<CatalogReader> reader, TreeCache& cache) : reader_(std::move(reader)), cache_(&cache) {}

  CatalogReader& catalog() { return *reader_; }
  Result<std::vector<Series>> list_series(std::string_view tenant, std::string_view service, TimeRange range);
  Result<StoredTrees> trees(TreePair ids);

 private:
  std::unique_ptr<CatalogReader> reader_;
  TreeCache* cache_;
};

// Keeps profiles as vectors over the trees of their service. Thread-safe.
class Store {
 public:
  explicit Store(std::unique_ptr<Catalog> catalog) : catalog_(std::move(catalog)) {}

  // Returns when the upload is on disk and visible. Uploads that arrive together share one commit.
  Result<Receipt> add(const Upload& upload) { return add_all({&upload, 1}).front(); }
  std::vector<Result<Receipt>> add_all(std::span<const Upload> uploads);

  Result<Snapshot> read();

 private:
  struct Waiter {
    const Upload* upload;
    std::optional<Result<Receipt>> outcome;
  };

  void commit_waiting(std::unique_lock<std::mutex>& lock);
  std::vector<Result<Receipt>> commit(const std::vector<const Upload*>& uploads);

  std::unique_ptr<Catalog> catalog_;
  TreeCache trees_;
  std::mutex mutex_;  // Guards the two below, and each waiter's outcome.
  std::vector<Waiter*> waiting_;
  bool committing_ = false;
  std::condition_variable committed_;
};

}  // namespace ingle
