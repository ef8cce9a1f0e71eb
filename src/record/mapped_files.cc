#include "record/mapped_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "native/build_id.h"
#include "native/elf_file.h"

namespace ingle::record {
namespace {

constexpr int kMostTries = 20;  // Each with another process, which may have ended by then.
constexpr size_t kMaxKnownFiles = 100'000;

}  // namespace

std::string path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

void MappedFiles::note(uint32_t pid, perf::Region& region) {
  if (!region.file.starts_with('/')) return;
  if (known_.size() > kMaxKnownFiles) known_.clear();
  Known& known = known_[{region.build_id.empty() ? region.file : region.build_id, region.inode}];
  if (known.tries++ < kMostTries && find(pid, region, known.build_id)) known.tries = kMostTries;
  known.tries = std::min(known.tries, kMostTries);
  if (region.build_id.empty()) region.build_id = known.build_id;
}

// A file is the one that was mapped if it has its build id or, for lack of that, its inode. O_PATH opens no device.
bool MappedFiles::find(uint32_t pid, const perf::Region& region, std::string& build_id) {
  const std::string process = fmt::format("/proc/{}/", pid);
  for (const std::string& path :
       {region.file, process + "root" + region.file, process + "exe",
        fmt::format("{}map_files/{:x}-{:x}", process, region.start, region.start + region.size)}) {
    Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat info {};
    if (!file || fstat(file.get(), &info) != 0 || !S_ISREG(info.st_mode)) continue;
    if (region.build_id.empty() && info.st_ino != region.inode) continue;
    const Result<native::ElfFile> elf = native::ElfFile::open(path_of(file));
    if (!elf) continue;
    const std::string& found = elf->facts().build_id;
    if (!region.build_id.empty() && native::build_key(found) != native::build_key(region.build_id)) continue;
    build_id = region.build_id.empty() ? found : region.build_id;
    if (holds_all_ || path != region.file || build_id.empty()) {
      hold(build_id.empty() ? region.file : build_id, std::move(file));
    }
    return true;
  }
  return false;
}

void MappedFiles::hold(const std::string& key, Descriptor file) {
  const auto [entry, is_new] = held_.try_emplace(key, std::make_shared<const Descriptor>(std::move(file)));
  // Two files with no build id have had that path, and a frame does not say which it is in.
  if (!is_new && key.starts_with('/')) entry->second = nullptr;
  if (is_new) order_.push_back(key);
  if (order_.size() <= kMaxHeldFiles) return;
  held_.erase(order_.front());
  order_.erase(order_.begin());
}

}  // namespace ingle::record
