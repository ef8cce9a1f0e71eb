#include "runs/sqlite/backup.h"

#include <map>

#include "runs/sqlite/catalog.h"
#include "store/local_shelf.h"

namespace ingle::runs {
namespace {

Result<std::vector<ShelfFile>> files_of_runs(const std::string& folder) {
  INGLE_ASSIGN(const std::unique_ptr<Catalog> catalog, open_runs_to_read(folder));
  std::map<std::string, uint64_t> ends;
  const auto add = [&](const ProfileRow& profile) {
    ends[profile.file] = std::max(ends[profile.file], profile.offset + profile.bytes);
    return Status();
  };
  if (catalog) INGLE_TRY(catalog->scan_profiles(add));
  std::vector<ShelfFile> files;
  files.reserve(ends.size());
  for (const auto& [name, end] : ends) files.push_back({name, end});
  return files;
}

Result<Verdict> check_runs(const std::string& folder, const ByteProgress& progress) {
  const std::string blobs = folder + '/' + kBlobsFolder;
  INGLE_ASSIGN(const Descriptor hold, is_folder(blobs) ? hold_shelf(blobs) : Descriptor());
  INGLE_ASSIGN(const std::unique_ptr<Catalog> catalog, open_runs_to_read(folder));
  return catalog ? verify(*catalog, *local_shelf(blobs), progress) : Verdict();
}

}  // namespace

FurtherShelf blobs_to_copy() { return {kBlobsFolder, files_of_runs}; }

Result<Verdict> verify_runs(const std::string& folder, const ByteProgress& progress) {
  Result<Verdict> verdict = check_runs(folder, progress);
  if (verdict || verdict.error().fault != Fault::kInternal) return verdict;
  return Verdict{.faults = {verdict.error().message}};
}

}  // namespace ingle::runs
