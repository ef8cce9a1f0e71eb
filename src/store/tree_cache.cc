#include "store/tree_cache.h"

namespace ingle {

TreeCache::Lease::~Lease() {
  if (lock_.owns_lock() && !kept_) entry_->tree.reset();
}

Result<TreeCache::Lease> TreeCache::lease(TreeId id, TreeLog& log) {
  Lease lease(entry(id));
  if (!lease.entry_->tree) lease.entry_->tree = std::make_unique<LoggedTree>(id);
  INGLE_TRY(lease->catch_up(log));
  return lease;
}

TreeCache::Entry& TreeCache::entry(TreeId id) {
  const std::lock_guard lock(mutex_);
  return entries_[id];
}

}  // namespace ingle
