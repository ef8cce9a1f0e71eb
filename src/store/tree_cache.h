#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "store/logged_tree.h"

namespace ingle {

// Keeps trees in memory between uploads and queries. Thread-safe.
class TreeCache {
  struct Entry {
    std::mutex mutex;
    std::unique_ptr<LoggedTree> tree;  // Null until it is first used, and after it was thrown away.
  };

 public:
  // The sole use of one tree. Unless keep() is called, the tree is thrown away at the end and later loaded anew, so
  // that nodes of a failed transaction can never be referred to.
  class Lease {
   public:
    Lease(Lease&&) = default;
    ~Lease();

    LoggedTree* operator->() const { return entry_->tree.get(); }
    void keep() { kept_ = true; }

   private:
    friend class TreeCache;
    explicit Lease(Entry& entry) : entry_(&entry), lock_(entry.mutex) {}

    Entry* entry_;
    std::unique_lock<std::mutex> lock_;
    bool kept_ = false;
  };

  // Waits for the tree, and brings it up to `log`. Only the one writing thread may hold several leases at once.
  Result<Lease> lease(TreeId id, TreeLog& log);

 private:
  Entry& entry(TreeId id);

  std::mutex mutex_;
  std::map<TreeId, Entry> entries_;
};

}  // namespace ingle
