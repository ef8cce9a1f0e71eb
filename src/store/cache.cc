#include "store/cache.h"

#include <algorithm>
#include <utility>

namespace ingle {

Cache::Lease::~Lease() {
  if (!lock_.owns_lock()) return;
  if (!kept_) entry_->tree.reset();
  cache_->resize(*entry_, kept_ ? entry_->tree->memory_bytes() : 0);
}

Result<Cache::Lease> Cache::lease(TreeId id, CatalogReader& catalog) {
  Lease lease(*this, entry(std::pair(id, catalog.era())));
  if (!lease.entry_->tree) {
    lease.entry_->tree = std::make_unique<LoggedTree>(id);
    ++loads_;
  }
  INGLE_TRY(lease->catch_up(catalog));
  return lease;
}

Result<std::shared_ptr<const Index>> Cache::index(const std::string& pack, const std::function<Result<Index>()>& load) {
  const std::shared_ptr<Entry> found = entry(pack);
  const std::lock_guard lock(found->mutex);
  if (!found->index) {
    INGLE_ASSIGN(Index index, load());
    found->index = std::make_shared<Index>(std::move(index));
    ++loads_;
    resize(*found, found->index->memory_bytes());
  }
  return found->index;
}

bool Cache::drop_idle(Nanos length) {
  const std::lock_guard lock(mutex_);
  const Nanos since = steady_now() - length;
  bool dropped = false;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (entry->second->used <= since) dropped |= drop_if_unused(entry);
  }
  return dropped;
}

void Cache::drop_index(const std::string& pack) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(pack); found != entries_.end()) drop_if_unused(found);
}

uint64_t Cache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

std::shared_ptr<Cache::Entry> Cache::entry(const Key& key) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Entry>& entry = entries_[key];
  if (!entry) entry = std::make_shared<Entry>();
  entry->used = steady_now();
  return entry;
}

void Cache::resize(Entry& entry, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  bytes_ += bytes - std::exchange(entry.bytes, bytes);
  if (bytes_ <= budget_) return;
  std::vector<Entries::iterator> by_age;
  for (auto known = entries_.begin(); known != entries_.end(); ++known) by_age.push_back(known);
  std::sort(by_age.begin(), by_age.end(), [](auto a, auto b) { return a->second->used < b->second->used; });
  for (size_t i = 0; i < by_age.size() && bytes_ > budget_; ++i) drop_if_unused(by_age[i]);
}

// Nobody can take a new reference meanwhile, since that needs the mutex.
bool Cache::drop_if_unused(Entries::iterator entry) {
  if (entry->second.use_count() > 1) return false;
  bytes_ -= entry->second->bytes;
  entries_.erase(entry);
  return true;
}

}  // namespace ingle
