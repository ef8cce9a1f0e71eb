#include "native/binary_cache.h"

#include <algorithm>

#include "native/limits.h"

namespace ingle::native {

std::shared_ptr<const Binary> BinaryCache::find(const std::string& key) {
  const auto found =
      std::find_if(entries_.begin(), entries_.end(), [&](const auto& entry) { return entry.first == key; });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  shrink();  // Binaries grow as they are used.
  return entries_.front().second;
}

void BinaryCache::add(std::string key, std::shared_ptr<const Binary> binary) {
  drop(key);
  entries_.emplace_front(std::move(key), std::move(binary));
  shrink();
}

void BinaryCache::drop(const std::string& key) {
  entries_.remove_if([&](const auto& entry) { return entry.first == key; });
}

void BinaryCache::drop_starting_with(const std::string& prefix) {
  entries_.remove_if([&](const auto& entry) { return entry.first.starts_with(prefix); });
}

void BinaryCache::shrink() {
  uint64_t bytes = 0;
  for (const auto& [key, binary] : entries_) bytes += binary->memory_bytes();
  for (; entries_.size() > 1 && (bytes > budget_ || entries_.size() > kMaxOpenBinaries); entries_.pop_back())
    bytes -= entries_.back().second->memory_bytes();
}

}  // namespace ingle::native
