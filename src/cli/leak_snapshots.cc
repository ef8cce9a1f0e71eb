#include "cli/leak_snapshots.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "base/files.h"
#include "base/text.h"
#include "cli/progress.h"
#include "collect/url.h"
#include "report/quantity.h"
#include "sources/snapshot_set.h"

namespace ingle {
namespace {

constexpr Nanos kUsualDuration = 30 * kSecond;
constexpr Nanos kUsualSteps = 20;
constexpr Nanos kMostSteps = 10'000;
constexpr size_t kMostWarnings = 5;

Result<Nanos> length_of_flag(std::string_view flag, const std::string& text, Nanos fallback) {
  if (text.empty()) return fallback;
  INGLE_ASSIGN(const Nanos length, in_context(flag, parse_duration(text)));
  if (length < kMillisecond) return fail(Fault::kUsage, fmt::format("{} must be 1ms at least", flag));
  return length;
}

Nanos modification_time(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || facts.st_mtim.tv_sec < 0 || facts.st_mtim.tv_sec > kMaxTime / kSecond)
    return 0;
  return facts.st_mtim.tv_sec * kSecond + facts.st_mtim.tv_nsec;
}

// A process's own address stands for its heap and its goroutines. Go's heap profile is as old as its last collection,
// so one is asked for.
Result<std::vector<std::string>> endpoints_of(std::string address, const std::string& type) {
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

class Gatherer {
 public:
  Gatherer(SnapshotSet& set, const Limits& limits, native::LocalBinaries& binaries)
      : set_(set), limits_(limits), binaries_(binaries) {}

  void read_files(const std::vector<std::string>& files) {
    ProgressBar bar;
    Progress progress;
    for (const std::string& file : files) progress.total += file_size(file).value_or(0);
    for (const std::string& file : files) {
      const Result<Profile> profile = load(file);
      note(profile ? set_.add_file(file, modification_time(file), *profile) : Failure(profile.error()));
      progress.done += file_size(file).value_or(0);
      bar.show(progress);
    }
  }

  // A process may die of its leak, so only a failure in the first round ends it.
  Status watch(const std::vector<std::string>& endpoints, Nanos duration, Nanos interval) {
    ProgressBar bar;
    const Nanos start = steady_now();
    for (Nanos due = 0; due <= duration && !endpoints.empty(); due += interval) {
      for (Nanos waited = steady_now() - start; waited < due; waited = steady_now() - start) {
        bar.show({Progress::kWaiting, static_cast<uint64_t>(waited), static_cast<uint64_t>(duration)});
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

  Result<std::vector<std::string>> warnings() && {
    if (added_ == 0) return Failure(failures_.front());
    for (size_t i = 0; i < std::min(failures_.size(), kMostWarnings); ++i)
      warnings_.push_back(failures_[i].message + "; it is left out");
    if (failures_.size() > kMostWarnings)
      warnings_.push_back(fmt::format(
          "so are {} more", format_quantity(static_cast<int64_t>(failures_.size() - kMostWarnings), "count")));
    return std::move(warnings_);
  }

 private:
  Result<Profile> load(const std::string& source) {
    INGLE_ASSIGN(Profile profile, load_sources({source}, limits_));
    INGLE_ASSIGN(profile, in_context(source_name(source), binaries_.symbolize(std::move(profile))));
    for (const std::string& warning : profile.warnings) {
      const auto is_same = [&](const std::string& known) { return known.ends_with(warning); };
      if (warnings_.size() < kMostWarnings && std::none_of(warnings_.begin(), warnings_.end(), is_same))
        warnings_.push_back(fmt::format("{}: {}", source_name(source), warning));
    }
    return profile;
  }

  void note(const Status& status) {
    if (!status) return failures_.push_back(status.error());
    ++added_;
  }

  SnapshotSet& set_;
  const Limits& limits_;
  native::LocalBinaries& binaries_;
  size_t added_ = 0;
  std::vector<Error> failures_;
  std::vector<std::string> warnings_;
};

}  // namespace

Result<LeakReport> find_leaks_in_snapshots(const SnapshotOptions& options) {
  INGLE_ASSIGN(const Limits limits, limits_of(options.read));
  INGLE_ASSIGN(const Nanos interval, length_of_flag("--interval", options.interval, 0));
  INGLE_ASSIGN(const Nanos duration, length_of_flag("--duration", options.duration, kUsualDuration));
  INGLE_ASSIGN(std::vector<std::string> files, expand_folders(options.read.sources));
  std::vector<std::string> endpoints;
  for (const std::string& source : files) {
    if (!is_url(source)) {
      if (source != "-" && !path_exists(source)) INGLE_TRY(fetch_source(source, limits));  // For its message.
      continue;
    }
    INGLE_ASSIGN(const std::vector<std::string> more, endpoints_of(source, options.type));
    endpoints.insert(endpoints.end(), more.begin(), more.end());
  }
  std::erase_if(files, is_url);
  const Nanos step = interval > 0 ? interval : duration / kUsualSteps;
  if (endpoints.empty() && !options.duration.empty())
    return fail(Fault::kUsage, "--duration goes with the address of a live process");
  if (!endpoints.empty() && (duration / step < 3 || duration / step > kMostSteps))
    return fail(Fault::kUsage, fmt::format("--duration must be from 3 to {} times --interval", kMostSteps));

  INGLE_ASSIGN(const auto binaries, native::LocalBinaries::open(options.binaries));
  SnapshotSet set(options.type, interval);
  Gatherer gatherer(set, limits, *binaries);
  gatherer.read_files(files);
  INGLE_TRY(gatherer.watch(endpoints, duration, step));
  INGLE_ASSIGN(const std::vector<std::string> warnings, std::move(gatherer).warnings());
  INGLE_TRY(binaries->check_all_used());
  INGLE_ASSIGN(LeakReport report, std::move(set).search());
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  return report;
}

}  // namespace ingle
