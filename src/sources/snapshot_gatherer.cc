#include "sources/snapshot_gatherer.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "base/files.h"
#include "client/url.h"
#include "sources/sources.h"

namespace ingle {
namespace {

constexpr size_t kMostWarnings = 5;

Nanos modification_time(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || facts.st_mtim.tv_sec < 0 || facts.st_mtim.tv_sec > kMaxTime / kSecond)
    return 0;
  return facts.st_mtim.tv_sec * kSecond + facts.st_mtim.tv_nsec;
}

}  // namespace

Result<std::vector<std::string>> snapshot_endpoints(std::string address, const std::string& type) {
  INGLE_ASSIGN(const Url url, Url::parse(address));
  if (!url.query.empty()) return std::vector{address};
  while (address.ends_with('/')) address.pop_back();
  if (url.path.find_first_not_of('/') == std::string::npos) address += "/debug/pprof";
  if (!address.ends_with("/debug/pprof"))
    return std::vector{address + (address.ends_with("/pprof/heap") ? "?gc=1" : "")};
  std::vector<std::string> endpoints;
  if (type != "goroutine") endpoints.push_back(address + "/heap?gc=1");
  if (type.empty() || type == "goroutine") endpoints.push_back(address + "/goroutine");
  return endpoints;
}

void SnapshotGatherer::read_files(const std::vector<std::string>& files, const ShowProgress& show) {
  Progress progress;
  for (const std::string& file : files) progress.total += file_size(file).value_or(0);
  for (const std::string& file : files) {
    const Result<Profile> profile = load(file);
    note(profile ? set_.add_file(file, modification_time(file), *profile) : Failure(profile.error()));
    progress.done += file_size(file).value_or(0);
    show(progress);
  }
}

Status SnapshotGatherer::watch(const std::vector<std::string>& endpoints, Nanos duration, Nanos interval,
                               const ShowProgress& show) {
  const Nanos start = steady_now();
  for (Nanos due = 0; due <= duration && !endpoints.empty(); due += interval) {
    for (Nanos waited = steady_now() - start; waited < due; waited = steady_now() - start) {
      show({Progress::kWaiting, static_cast<uint64_t>(waited), static_cast<uint64_t>(duration)});
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(due - waited, 100 * kMillisecond)));
    }
    for (const std::string& endpoint : endpoints) {
      const Result<Profile> profile = load(endpoint);
      const Status added =
          profile ? set_.add_live(source_name(endpoint), system_clock().now(), *profile) : Failure(profile.error());
      if (due == 0) INGLE_TRY(added);
      note(added);
    }
  }
  return {};
}

Result<Profile> SnapshotGatherer::load(const std::string& source) {
  INGLE_ASSIGN(Profile profile, load_sources({source}, limits_));
  INGLE_ASSIGN(profile, in_context(source_name(source), binaries_.symbolize(std::move(profile))));
  for (const std::string& warning : profile.warnings) {
    const auto is_same = [&](const std::string& known) { return known.ends_with(warning); };
    if (warnings_.size() < kMostWarnings && std::none_of(warnings_.begin(), warnings_.end(), is_same))
      warnings_.push_back(fmt::format("{}: {}", source_name(source), warning));
  }
  return profile;
}

void SnapshotGatherer::note(const Status& status) {
  if (!status) return failures_.push_back(status.error());
  ++added_;
}

}  // namespace ingle
