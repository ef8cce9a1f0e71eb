#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "base/metrics.h"
#include "lnt/packed.h"
#include "runs/blob_files.h"
#include "runs/turns.h"

namespace ingle::runs {

// Reads profiles without doing slow work twice: a blob is expanded once and kept re-packed on the shelf, and indexes
// and lasting failures are kept in memory, within a budget. Threads that want the same thing share the work. It holds
// nothing of the catalog's while it expands. Thread-safe.
class ProfileCache {
 public:
  ProfileCache(Catalog& catalog, Shelf& shelf, BlobFiles& files, Metrics& metrics);

  Result<std::shared_ptr<const lnt::Index>> index(const ProfileRow& profile);

  // Nothing if the profile has no such function.
  Result<std::optional<lnt::Document>> function(const ProfileRow& profile, std::string_view name);

  // Makes the re-packed copy now.
  Status repack(const ProfileRow& profile);

  void forget(const std::string& uuid);

 private:
  // A re-packed copy: on the shelf, or else in memory.
  struct Copy {
    std::string file;
    uint64_t file_bytes = 0;
    std::shared_ptr<const std::string> memory;
  };

  // The index has a mutex of its own, so that it never waits for an expansion.
  struct Entry {
    std::mutex index_mutex;  // Guards the next one.
    std::optional<Result<std::shared_ptr<const lnt::Index>>> index;

    std::mutex copy_mutex;         // Guards the next three.
    std::optional<Error> failure;  // Of expanding.
    std::shared_ptr<const std::string> unsaved;
    Nanos next_try_to_save = 0;

    uint64_t bytes = 0;  // These two are guarded by the cache's mutex.
    std::list<std::string>::iterator place;
  };

  std::shared_ptr<Entry> entry_of(const std::string& uuid);
  void charge(const std::string& uuid, Entry& entry, int64_t bytes);

  Result<lnt::Index> load_index(const ProfileRow& profile);
  template <class Read>
  std::invoke_result_t<Read, lnt::ReadRange> read_packed(const ProfileRow& profile, Read read);
  Result<lnt::ReadRange> open(const Copy& copy);
  Result<Copy> sound_copy(const ProfileRow& profile, const std::string& damaged_file);
  Result<std::string> expand(const ProfileRow& profile);
  Result<Copy> save(ProfileRow profile, const std::string& packed);

  Catalog& catalog_;
  Shelf& shelf_;
  BlobFiles& files_;
  Metrics& metrics_;
  Turns expanding_;

  std::mutex mutex_;  // Guards the rest.
  std::map<std::string, std::shared_ptr<Entry>> entries_;
  std::list<std::string> by_use_;  // What was used longest ago is first.
  uint64_t bytes_ = 0;
};

}  // namespace ingle::runs
