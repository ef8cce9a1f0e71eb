#include "runs/verify.h"

#include <fmt/core.h>

#include "base/text.h"
#include "runs/blob_files.h"

namespace ingle::runs {
namespace {

Status check(Catalog& catalog, Shelf& blobs, const std::function<void(uint64_t, uint64_t)>& progress,
             Verdict& verdict) {
  INGLE_ASSIGN(verdict.runs, catalog.check());

  // The rows come first, since a long transaction would keep the server's log from being emptied.
  std::vector<ProfileRow> profiles;
  uint64_t bytes = 0;
  INGLE_TRY(catalog.scan_profiles([&](const ProfileRow& profile) {
    bytes += profiles.emplace_back(profile).bytes;
    return Status();
  }));
  verdict.profiles = profiles.size();
  uint64_t done = 0;
  for (const ProfileRow& profile : profiles) {
    if (const Result<std::string> blob = read_blob(blobs, profile); !blob) {
      if (const auto still = catalog.any_profile(profile.uuid); !still && still.error().fault == kNotStored) continue;
      if (blob.error().fault != Fault::kInternal) return Failure(blob.error());
      verdict.faults.push_back(
          fmt::format("test {} of run {}: {}", in_quotes(profile.test), profile.run_uuid, blob.error().message));
    }
    if (progress) progress(done += profile.bytes, bytes);
  }
  return {};
}

}  // namespace

Result<Verdict> verify(Catalog& catalog, Shelf& blobs, const std::function<void(uint64_t, uint64_t)>& progress) {
  Verdict verdict;
  const Status checked = check(catalog, blobs, progress, verdict);
  if (!checked && checked.error().fault != Fault::kInternal) return Failure(checked.error());
  if (!checked) verdict.faults.push_back(checked.error().message);
  return verdict;
}

}  // namespace ingle::runs
