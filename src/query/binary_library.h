// The binaries that a server knows: those that were uploaded, and those in its debug folders. It never opens a path
// that a profile or a binary names.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "native/binary_cache.h"
#include "native/debug_folders.h"
#include "native/settings.h"
#include "profile/profile.h"
#include "store/binary_shelf.h"

namespace ingle {

// An upload is its tenant's alone, and the folders are for all. Thread-safe.
class BinaryLibrary {
 public:
  // For at least this long it trusts what it knows of the debug folders.
  static constexpr Nanos kFreshFor = 5 * kSecond;

  BinaryLibrary(std::unique_ptr<BinaryShelf> shelf, uint64_t budget_bytes, const Clock& clock)
      : shelf_(std::move(shelf)), clock_(clock), cache_(budget_bytes) {}

  // Fails, and changes nothing, if one does not exist.
  Status set_folders(const std::vector<std::string>& folders);

  // Refuses what is no ELF file, has no build id, or has another than `expected_id`, if that is given.
  Result<StoredBinary> upload(std::string_view tenant, std::string_view bytes, std::string_view name,
                              std::string_view expected_id);
  // Other nodes may share the uploads. uploads(), edition_of() and find() know of them as of the last call of this.
  Status refresh() { return shelf_->refresh(); }
  std::vector<StoredBinary> uploads(std::string_view tenant) const { return shelf_->list(tenant); }
  // Returns how many files there were.
  Result<size_t> remove(std::string_view tenant, std::string_view build_id);

  // Changes whenever find() may give something else, and is 0 if no file has that build id. It opens no binary.
  uint64_t edition_of(std::string_view tenant, std::string_view build_id);

  // Null if it is not known, or is damaged, which is logged.
  Result<std::shared_ptr<const native::Binary>> find(std::string_view tenant, std::string_view build_id);

  // For a profile that is not stored.
  Result<Profile> symbolize(std::string_view tenant, Profile profile, Deadline deadline);

 private:
  struct Whereabouts {
    std::vector<StoredBinary> uploads;
    std::vector<std::string> paths;
    uint64_t edition = 0;
  };

  Whereabouts locate(std::string_view tenant, std::string_view build_id);
  Result<std::vector<native::ElfFile>> open_files(std::string_view build_id, const Whereabouts& found) const;
  Result<std::shared_ptr<const native::Binary>> load(std::string_view tenant, std::string_view build_id,
                                                     const Whereabouts& found);
  std::shared_ptr<const native::Binary> cached(const std::string& key);

  std::unique_ptr<BinaryShelf> shelf_;
  const Clock& clock_;

  std::mutex folders_mutex_;  // Guards the next three.
  native::DebugFolders folders_;
  Nanos fresh_until_ = 0;
  std::map<std::string, Whereabouts, std::less<>> in_folders_;  // By build id. Forgotten when no longer fresh.

  std::mutex loading_;  // One binary is read at a time, which bounds the memory and reads none twice.
  std::mutex cache_mutex_;
  native::BinaryCache cache_;
};

}  // namespace ingle
