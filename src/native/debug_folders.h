// Folders in which files are found by their build id.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "native/elf_file.h"

namespace ingle::native {

inline constexpr const char* kSystemDebugFolder = "/usr/lib/debug";

// Only the build id comes from a profile, and only as hexadecimal digits. For one thread at a time.
class DebugFolders {
 public:
  DebugFolders() = default;

  // All are searched by their .build-id layout, and `trees` also file by file.
  DebugFolders(std::vector<std::string> trees, std::vector<std::string> layouts);

  // Of the files that have that build id. The trees are read at the first call.
  std::vector<std::string> paths_of(const std::string& build_id);

  // So that the next search reads what has changed in the trees.
  void look_again() { is_fresh_ = false; }

 private:
  struct Seen {
    int64_t changed = 0;
    uint64_t size = 0;
    std::string key;  // Empty for what is no ELF file.
  };

  void read_trees();

  std::vector<std::string> trees_;
  std::vector<std::string> layouts_;
  bool is_fresh_ = false;
  std::map<std::string, Seen> seen_;               // By path.
  std::multimap<std::string, std::string> paths_;  // By build_key().
};

// Those of the paths that are ELF files with that build id.
std::vector<ElfFile> open_matching(const std::vector<std::string>& paths, const std::string& build_id);

}  // namespace ingle::native
