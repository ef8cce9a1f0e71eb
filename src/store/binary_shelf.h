// The binaries that were uploaded. docs/storage.md describes the files.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/time.h"
#include "store/shelf.h"

namespace ingle {

struct StoredBinary {
  std::string key;  // The same for all spellings of its build id, and only hexadecimal digits.
  std::string tenant;
  std::string build_id;
  std::string name;
  std::string machine;
  uint64_t bytes = 0;
  uint64_t checksum = 0;
  Nanos uploaded = 0;
  uint64_t contents = 0;

  enum Contents : uint64_t { kCode = 1, kSymbols = 2, kDwarf = 4 };
};

// Each tenant has its own. Thread-safe.
class BinaryShelf {
 public:
  // Removes what an upload left unfinished. Damage is logged, and those binaries are left out.
  static Result<std::unique_ptr<BinaryShelf>> open(std::unique_ptr<Shelf> shelf);

  // The newest first.
  std::vector<StoredBinary> list(std::string_view tenant) const;
  std::vector<StoredBinary> of_build(std::string_view tenant, const std::string& key) const;

  // Fills in the size and checksum. If a file of that build has all its contents already, that one is kept and given.
  Result<StoredBinary> add(StoredBinary binary, std::string_view bytes);

  // All the files of a build. Returns how many there were.
  Result<size_t> remove(std::string_view tenant, const std::string& key);

  // Damage is a kInternal failure.
  Result<std::string> read(const StoredBinary& binary) const;

 private:
  explicit BinaryShelf(std::unique_ptr<Shelf> shelf) : shelf_(std::move(shelf)) {}

  std::unique_ptr<Shelf> shelf_;
  std::mutex writing_;                                 // Held throughout add() and remove().
  mutable std::mutex mutex_;                           // Guards the next.
  std::multimap<std::string, StoredBinary> binaries_;  // By key.
};

// Reads every binary, and gives a message for each that is damaged.
Result<std::vector<std::string>> check_binaries(Shelf& shelf);

}  // namespace ingle
