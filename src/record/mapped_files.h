// The binaries of recorded processes, caught while those run. A path alone would not do later: the file may be gone, or
// in a container, or have no build id to be known by.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/files.h"
#include "formats/perf/machine.h"

namespace ingle::record {

inline constexpr size_t kMaxHeldFiles = 256;

// Open files, by their build id or, with none, by their path.
using HeldFiles = std::map<std::string, std::shared_ptr<const Descriptor>, std::less<>>;

std::string path_of(const Descriptor& file);

class MappedFiles {
 public:
  // An open file cannot be freed or unmounted, so without `holds_all` only those are held that need it at once.
  explicit MappedFiles(bool holds_all) : holds_all_(holds_all) {}

  // Gives the region its build id, if the kernel has not.
  void note(uint32_t pid, perf::Region& region);

  const HeldFiles& held() const { return held_; }

 private:
  struct Known {
    std::string build_id;
    int tries = 0;
  };

  bool find(uint32_t pid, const perf::Region& region, std::string& build_id);
  void hold(const std::string& key, Descriptor file);

  bool holds_all_;
  std::map<std::pair<std::string, uint64_t>, Known> known_;  // By build id, or by path and inode.
  HeldFiles held_;
  std::vector<std::string> order_;  // Of held_, oldest first.
};

}  // namespace ingle::record
