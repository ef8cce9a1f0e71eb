#include "runs/sqlite/backup.h"

#include <fmt/core.h>

#include "base/text.h"
#include "runs/blob_files.h"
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

Status check_runs(const std::string& folder, const ByteProgress& progress, Verdict& verdict) {
  const std::string blobs = folder + '/' + kBlobsFolder;
  INGLE_ASSIGN(const Descriptor hold, is_folder(blobs) ? hold_shelf(blobs) : Descriptor());
  INGLE_ASSIGN(const std::unique_ptr<Catalog> catalog, open_runs_to_read(folder));
  if (!catalog) return {};
  INGLE_ASSIGN(verdict.runs, catalog->check());

  // The rows come first, since a long transaction would keep the server's log from being emptied.
  std::vector<ProfileRow> profiles;
  uint64_t bytes = 0;
  INGLE_TRY(catalog->scan_profiles([&](const ProfileRow& profile) {
    bytes += profiles.emplace_back(profile).bytes;
    return Status();
  }));
  verdict.profiles = profiles.size();
  const std::unique_ptr<Shelf> shelf = local_shelf(blobs);
  uint64_t done = 0;
  for (const ProfileRow& profile : profiles) {
    if (const Result<std::string> blob = read_blob(*shelf, profile); !blob) {
      if (blob.error().fault != Fault::kInternal) return Failure(blob.error());
      verdict.faults.push_back(
          fmt::format("test {} of run {}: {}", in_quotes(profile.test), profile.run_uuid, blob.error().message));
    }
    if (progress) progress(done += profile.bytes, bytes);
  }
  return {};
}

}  // namespace

FurtherShelf blobs_to_copy() { return {kBlobsFolder, files_of_runs}; }

Result<Verdict> verify_runs(const std::string& folder, const ByteProgress& progress) {
  Verdict verdict;
  const Status checked = check_runs(folder, progress, verdict);
  if (!checked && checked.error().fault != Fault::kInternal) return Failure(checked.error());
  if (!checked) verdict.faults.push_back(checked.error().message);
  return verdict;
}

}  // namespace ingle::runs
