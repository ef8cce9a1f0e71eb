#include "cli/leak_snapshots.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "cli/progress.h"
#include "client/url.h"
#include "report/quantity.h"
#include "sources/snapshot_gatherer.h"

namespace ingle {
namespace {

constexpr Nanos kUsualDuration = 30 * kSecond;
constexpr Nanos kUsualSteps = 20;
constexpr Nanos kMostSteps = 10'000;
constexpr size_t kMostFailures = 5;

Result<Nanos> length_of_flag(std::string_view flag, const std::string& text, Nanos fallback) {
  if (text.empty()) return fallback;
  INGLE_ASSIGN(const Nanos length, in_context(flag, parse_duration(text)));
  if (length < kMillisecond) return fail(Fault::kUsage, fmt::format("{} must be 1ms at least", flag));
  return length;
}

Status gather(SnapshotGatherer& gatherer, const std::vector<std::string>& files,
              const std::vector<std::string>& endpoints, Nanos duration, Nanos step) {
  ProgressBar bar;
  const ShowProgress show = [&](const Progress& progress) { bar.show(progress); };
  gatherer.read_files(files, show);
  return gatherer.watch(endpoints, duration, step, show);
}

Result<std::vector<std::string>> warnings_of(const SnapshotGatherer& gatherer) {
  const std::vector<Error>& failures = gatherer.failures();
  if (gatherer.added() == 0) return Failure(failures.front());
  std::vector<std::string> warnings = gatherer.warnings();
  for (size_t i = 0; i < std::min(failures.size(), kMostFailures); ++i)
    warnings.push_back(failures[i].message + "; it is left out");
  if (failures.size() <= kMostFailures) return warnings;
  const auto more = static_cast<int64_t>(failures.size() - kMostFailures);
  warnings.push_back(fmt::format("so are {} more", format_quantity(more, "count")));
  return warnings;
}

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
    INGLE_ASSIGN(const std::vector<std::string> more, snapshot_endpoints(source, options.type));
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
  SnapshotGatherer gatherer(set, limits, *binaries);
  INGLE_TRY(gather(gatherer, files, endpoints, duration, step));
  INGLE_ASSIGN(const std::vector<std::string> warnings, warnings_of(gatherer));
  INGLE_TRY(binaries->check_all_used());
  INGLE_ASSIGN(LeakReport report, std::move(set).search());
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  return report;
}

}  // namespace ingle
