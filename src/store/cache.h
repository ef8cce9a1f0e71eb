#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <variant>

#include "store/index.h"
#include "store/logged_tree.h"

namespace ingle {

// Keeps trees and the indexes of packs in memory, within a budget. What was used longest ago goes first. Thread-safe.
class Cache {
  struct Entry {
    std::mutex mutex;                  // Guards the next two.
    std::unique_ptr<LoggedTree> tree;  // Null until it is first used, and after it was thrown away.
    std::shared_ptr<const Index> index;
    uint64_t bytes = 0;  // These two are guarded by the cache's mutex.
    Nanos used = 0;
  };

 public:
  // The sole use of one tree. Unless keep() is called, the tree is thrown away at the end and later loaded anew, so
  // that nodes of a failed transaction can never be referred to.
  class Lease {
   public:
    Lease(Lease&&) = default;
    ~Lease();

    LoggedTree* operator->() const { return entry_->tree.get(); }
    LoggedTree& operator*() const { return *entry_->tree; }
    void keep() { kept_ = true; }

   private:
    friend class Cache;
    Lease(Cache& cache, std::shared_ptr<Entry> entry)
        : cache_(&cache), entry_(std::move(entry)), lock_(entry_->mutex) {}

    Cache* cache_;
    std::shared_ptr<Entry> entry_;
    std::unique_lock<std::mutex> lock_;
    bool kept_ = false;
  };

  explicit Cache(uint64_t budget_bytes) : budget_(budget_bytes) {}

  // Waits for the tree, and brings it up to `catalog`. Only the one writing thread may hold several leases at once.
  // Inside CatalogReader::together(), the lease must last until that returns, and only then has the tree caught up.
  Result<Lease> lease(TreeId id, CatalogReader& catalog);

  Result<std::shared_ptr<const Index>> index(const std::string& pack, const std::function<Result<Index>()>& load);

  // Drops what has not been used for that long, and returns whether there was any.
  bool drop_idle(Nanos length);
  void drop_index(const std::string& pack);

  uint64_t bytes() const;
  uint64_t loads() const { return loads_; }

 private:
  using Key = std::variant<std::pair<TreeId, uint64_t>, std::string>;  // A tree with its era, or a pack.
  using Entries = std::map<Key, std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> entry(const Key& key);
  void resize(Entry& entry, uint64_t bytes);
  bool drop_if_unused(Entries::iterator entry);

  uint64_t budget_;
  std::atomic<uint64_t> loads_ = 0;
  mutable std::mutex mutex_;  // Guards the two below.
  Entries entries_;
  uint64_t bytes_ = 0;
};

}  // namespace ingle
