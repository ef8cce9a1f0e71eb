#include "native/debug_folders.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "native/build_id.h"
#include "native/limits.h"

namespace ingle::native {
namespace {

namespace fs = std::filesystem;

// The key has lost any zeros at its end. Linkers write ids of 8, 16 and 20 bytes.
std::set<std::string> spellings_of(const std::string& build_id) {
  const std::string key = build_key(build_id);
  std::set<std::string> spellings = {key};
  for (const size_t digits : {16, 32, 40}) {
    if (key.size() < digits && key.size() + 8 > digits) spellings.insert(key + std::string(digits - key.size(), '0'));
  }
  if (build_id.find_first_not_of("0123456789abcdef") == std::string::npos) spellings.insert(build_id);
  return spellings;
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// GDB's layout has files, and perf's has a folder for each id. perf's own ids may be padded.
void add_by_layout(const std::string& folder, const std::string& id, std::vector<std::string>& paths) {
  if (id.size() <= 2) return;
  const std::string stem = fmt::format("{}/.build-id/{}/{}", folder, id.substr(0, 2), id.substr(2));
  for (const char* ending : {"", ".debug", "/elf", "/debug", "/vdso"}) {
    if (is_file(stem + ending)) paths.push_back(stem + ending);
  }
}

}  // namespace

DebugFolders::DebugFolders(std::vector<std::string> trees, std::vector<std::string> layouts)
    : trees_(std::move(trees)), layouts_(std::move(layouts)) {
  layouts_.insert(layouts_.begin(), trees_.begin(), trees_.end());
}

std::vector<std::string> DebugFolders::paths_of(const std::string& build_id) {
  if (!is_fresh_) read_trees();
  std::vector<std::string> paths;
  const auto [first, last] = paths_.equal_range(build_key(build_id));
  for (auto entry = first; entry != last; ++entry) paths.push_back(entry->second);
  for (const std::string& folder : layouts_) {
    for (const std::string& id : spellings_of(build_id)) add_by_layout(folder, id, paths);
  }
  return paths;
}

// Links to files are followed, and links to folders are not. Only files that changed are opened again.
void DebugFolders::read_trees() {
  is_fresh_ = true;
  const std::map<std::string, Seen> before = std::exchange(seen_, {});
  paths_.clear();
  for (const std::string& tree : trees_) {
    std::error_code reason;
    fs::recursive_directory_iterator entry(tree, fs::directory_options::skip_permission_denied, reason);
    for (; !reason && entry != fs::end(entry) && seen_.size() < kMaxFolderFiles; entry.increment(reason)) {
      const std::string path = entry->path();
      if (path.ends_with("/.build-id") || path.ends_with("/.git")) entry.disable_recursion_pending();
      struct stat status {};
      if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      Seen now{status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec, static_cast<uint64_t>(status.st_size)};
      if (const auto old = before.find(path);
          old != before.end() && old->second.changed == now.changed && old->second.size == now.size) {
        now.key = old->second.key;
      } else if (const Result<ElfFile> file = ElfFile::open(path)) {
        now.key = build_key(file->facts().build_id);
      }
      if (seen_.emplace(path, now).second && !now.key.empty()) paths_.emplace(now.key, path);
    }
  }
}

std::vector<ElfFile> open_matching(const std::vector<std::string>& paths, const std::string& build_id) {
  constexpr size_t kMostFiles = 16;
  const std::string key = build_key(build_id);
  std::vector<ElfFile> files;
  for (size_t i = 0; i < paths.size() && files.size() < kMostFiles && !key.empty(); ++i) {
    Result<ElfFile> file = ElfFile::open(paths[i]);
    if (file && build_key(file->facts().build_id) == key) files.push_back(std::move(*file));
  }
  return files;
}

}  // namespace ingle::native
