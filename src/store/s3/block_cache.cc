#include "store/s3/block_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/log.h"

namespace ingle::s3 {
namespace {

constexpr Metric kCacheBytes{"ingle_s3_cache_bytes", Metric::kGauge, "Blocks of objects on this node's disk."};

constexpr uint64_t kSmallestBudget = kMiB;
constexpr uint64_t kLeftFree = 64 * kMiB;  // Of the disk, for others.
constexpr Nanos kRestampAfter = 10 * kMinute;
constexpr Nanos kWarnEvery = kHour;

// Disks give room in whole pages.
uint64_t cost_of(uint64_t size) { return (BlockFile{{}, size}.file_bytes() + 4095) / 4096 * 4096; }

}  // namespace

BlockCache::BlockCache(std::string folder, uint64_t disk_bytes, Metrics* metrics)
    : folder_(std::move(folder)), metrics_(metrics) {
  if (folder_.empty()) return;
  disk_.budget = disk_bytes >= kSmallestBudget ? disk_bytes : 0;
  take_over_folder();
}

// Files with other names are not ours, and stay.
void BlockCache::take_over_folder() {
  std::vector<std::pair<Nanos, BlockFile>> found;
  for (const std::string& path : list_files(folder_).value_or(std::vector<std::string>())) {
    const std::optional<BlockFile> file = BlockFile::named(path.substr(path.rfind('/') + 1));
    struct stat facts {};
    if (!file || stat((folder_ + '/' + file->name()).c_str(), &facts) != 0) continue;
    if (static_cast<uint64_t>(facts.st_size) != file->file_bytes()) {
      remove_file(path);
      continue;
    }
    const Nanos seconds = std::clamp<Nanos>(facts.st_mtim.tv_sec, 0, kMaxTime / kSecond);
    found.emplace_back(seconds * kSecond + facts.st_mtim.tv_nsec, *file);
  }
  std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [time, file] : found) add(file.key, {file.size, nullptr, time});
  shrink(disk_, disk_.budget);
}

std::optional<Block> BlockCache::find(const BlockKey& key) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return {};
  Entry& entry = found->second;
  std::list<const BlockKey*>& by_use = tier_of(entry).by_use;
  by_use.splice(by_use.end(), by_use, entry.place);
  if (entry.memory) return Block(entry.memory, *entry.memory);
  const uint64_t size = entry.size;
  const Nanos now = system_clock().now();
  const bool restamp = now - entry.stamped > kRestampAfter;
  if (restamp) entry.stamped = now;
  lock.unlock();

  Descriptor file(open((folder_ + '/' + BlockFile{key, size}.name()).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    drop(key);
    // All is then forgotten at once, so that the rest is fetched in few requests.
    if (is_folder(folder_)) return {};
    lock.lock();
    shrink(disk_, 0);
    return {};
  }
  if (restamp) futimens(file.get(), nullptr);
  return Block(std::move(file), key, size);
}

bool BlockCache::has(const BlockKey& key) const {
  const std::lock_guard lock(mutex_);
  return entries_.contains(key);
}

void BlockCache::put(const BlockKey& key, std::string_view bytes) {
  if (bytes.empty() || has(key)) return;
  const Status written = disk_.budget > 0 ? write({key, bytes.size()}, bytes) : Status();
  const bool is_on_disk = disk_.budget > 0 && written;
  const Entry entry{bytes.size(), is_on_disk ? nullptr : std::make_shared<const std::string>(bytes),
                    system_clock().now()};

  const std::lock_guard lock(mutex_);
  disk_fails_ = !written;
  if (!written && steady_now() >= next_warning_) {
    next_warning_ = steady_now() + kWarnEvery;
    log_warning("queries will be slower, since the cache takes no more: " + written.error().message);
  }
  Tier& tier = tier_of(entry);
  add(key, entry);
  shrink(tier, tier.budget);
}

// On a disk that is nearly full, new blocks take the place of old ones.
Status BlockCache::write(const BlockFile& file, std::string_view bytes) {
  const uint64_t cost = cost_of(file.size);
  if (!is_folder(folder_)) INGLE_TRY(make_folder(folder_));
  const bool is_short = free_bytes(folder_).value_or(UINT64_MAX) < kLeftFree;
  std::unique_lock lock(mutex_);
  if (is_short && disk_.bytes < kMemoryBytes)
    return fail(Fault::kUnavailable, fmt::format("the disk of {} is full", folder_));
  shrink(disk_, (is_short ? std::min(disk_.bytes - cost, disk_.budget) : disk_.budget) - cost);
  lock.unlock();
  return file.write(folder_, bytes);
}

void BlockCache::drop(const BlockKey& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) remove(found);
}

// A large one has thousands of files, so readers are let in between them.
void BlockCache::drop_object(const std::string& object) {
  for (BlockKey key{object};; ++key.index) {
    const std::lock_guard lock(mutex_);
    const auto next = entries_.lower_bound(key);
    if (next == entries_.end() || next->first.object != object) return;
    key.index = next->first.index;
    remove(next);
  }
}

std::vector<std::string> BlockCache::objects() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [key, entry] : entries_) {
    if (names.empty() || names.back() != key.object) names.push_back(key.object);
  }
  return names;
}

uint64_t BlockCache::room() const {
  const std::lock_guard lock(mutex_);
  return disk_.budget == 0 || disk_fails_ ? memory_.budget : disk_.budget;
}

void BlockCache::add(const BlockKey& key, const Entry& entry) {
  Tier& tier = tier_of(entry);
  std::list<const BlockKey*> place(1);  // Made first, so that a lack of memory changes nothing.
  const auto [added, is_new] = entries_.try_emplace(key, entry);
  if (!is_new) return;
  place.front() = &added->first;
  added->second.place = place.begin();
  tier.by_use.splice(tier.by_use.end(), place);
  tier.bytes += cost_of(added->second.size);
  if (metrics_ != nullptr) metrics_->set(kCacheBytes, {}, static_cast<double>(disk_.bytes));
}

void BlockCache::remove(Entries::iterator entry) {
  const auto& [key, value] = *entry;
  if (!value.memory) remove_file(folder_ + '/' + BlockFile{key, value.size}.name());
  Tier& tier = tier_of(value);
  tier.bytes -= cost_of(value.size);
  tier.by_use.erase(value.place);
  entries_.erase(entry);
  if (metrics_ != nullptr) metrics_->set(kCacheBytes, {}, static_cast<double>(disk_.bytes));
}

void BlockCache::shrink(Tier& tier, uint64_t bytes) {
  while (tier.bytes > bytes) remove(entries_.find(*tier.by_use.front()));
}

}  // namespace ingle::s3
