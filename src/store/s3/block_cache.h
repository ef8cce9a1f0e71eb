#pragma once

#include <list>
#include <map>
#include <mutex>
#include <vector>

#include "base/limits.h"
#include "base/metrics.h"
#include "base/time.h"
#include "store/s3/block_file.h"

namespace ingle::s3 {

// Keeps blocks in a folder, within a budget. What was used longest ago goes first. Nothing that happens to the folder
// is a failure: what cannot be written is kept in memory for a while, and what cannot be read is not found.
// Thread-safe.
class BlockCache {
 public:
  static constexpr uint64_t kMemoryBytes = 64 * kMiB;

  // Takes over the blocks that the folder has. With no folder, or no room for a few blocks, it uses only memory.
  // `metrics` may be null.
  BlockCache(std::string folder, uint64_t disk_bytes, Metrics* metrics);

  std::optional<Block> find(const BlockKey& key);
  bool has(const BlockKey& key) const;
  void put(const BlockKey& key, std::string_view bytes);

  void drop(const BlockKey& key);
  void drop_object(const std::string& object);

  // Those that it has a block of.
  std::vector<std::string> objects() const;

  // How much new blocks can take before they push each other out.
  uint64_t room() const;

 private:
  // The disk, or memory.
  struct Tier {
    uint64_t budget = 0;
    uint64_t bytes = 0;
    std::list<const BlockKey*> by_use;
  };

  struct Entry {
    uint64_t size = 0;
    std::shared_ptr<const std::string> memory;  // Null if it is on disk.
    Nanos stamped = 0;                          // The time of its file, which orders the blocks after a restart.
    std::list<const BlockKey*>::iterator place;
  };
  using Entries = std::map<BlockKey, Entry>;

  void take_over_folder();
  Status write(const BlockFile& file, std::string_view bytes);

  // These need the mutex.
  Tier& tier_of(const Entry& entry) { return entry.memory ? memory_ : disk_; }
  void add(const BlockKey& key, const Entry& entry);
  void remove(Entries::iterator entry);
  void shrink(Tier& tier, uint64_t bytes);

  const std::string folder_;
  Metrics* metrics_;
  mutable std::mutex mutex_;  // Guards the rest.
  Entries entries_;
  Tier disk_;
  Tier memory_{kMemoryBytes};
  bool disk_fails_ = false;
  Nanos next_warning_ = 0;
};

}  // namespace ingle::s3
