#include "collect/discovery/findings.h"

#include <fmt/core.h>

#include <utility>

#include "base/log.h"
#include "collect/discovery/pod_targets.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

constexpr Metric kFailures{"ingle_discovery_failures_total", Metric::kCounter,
                           "Failed attempts to read a source of targets, and unusable entries in one."};

}  // namespace

Findings::Findings(const Job& job, std::string_view mechanism, const Limits& limits, Metrics& metrics,
                   std::function<void()> changed)
    : job_(job), mechanism_(mechanism), limits_(limits), metrics_(metrics), changed_(std::move(changed)) {
  count_failures(0);
}

void Findings::put(const std::string& key, Finding finding) {
  store(key, std::make_shared<const Finding>(std::move(finding)));
}

void Findings::erase(const std::string& key) {
  std::unique_lock lock(mutex_);
  const auto gone = entries_.extract(key);
  lock.unlock();
  if (gone && !gone.mapped().resolution.targets.empty()) changed_();
}

void Findings::keep_if(const KeyFilter& wanted) {
  std::unique_lock lock(mutex_);
  const size_t erased = std::erase_if(entries_, [&](const auto& entry) { return !wanted(entry.first); });
  lock.unlock();
  if (erased > 0) changed_();
}

// Only a change between working and failing is logged, so a dead source does not fill the log.
void Findings::report(const Status& status) {
  if (!status) count_failures(1);
  std::unique_lock lock(mutex_);
  const bool was_working = std::exchange(failure_, status ? "" : status.error().message).empty();
  lock.unlock();
  if (was_working && !status) {
    log_warning(fmt::format("{} discovery for {} failed: {}", mechanism_, job_.name, status.error().message));
  }
  if (!was_working && status) log_info(fmt::format("{} discovery for {} works again", mechanism_, job_.name));
}

void Findings::inherit(const Findings& earlier, const KeyFilter& wanted) {
  std::vector<std::pair<std::string, std::shared_ptr<const Finding>>> inherited;
  std::unique_lock lock(earlier.mutex_);
  for (const auto& [key, entry] : earlier.entries_) {
    if (wanted(key)) inherited.emplace_back(key, entry.finding);
  }
  lock.unlock();
  for (auto& [key, finding] : inherited) store(key, std::move(finding));
}

std::vector<Target> Findings::targets() const {
  const std::lock_guard lock(mutex_);
  std::vector<Target> all;
  for (const auto& [key, entry] : entries_) {
    all.insert(all.end(), entry.resolution.targets.begin(), entry.resolution.targets.end());
  }
  return all;
}

std::string Findings::last_error() const {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty()) return failure_;
  for (const auto& [key, entry] : entries_) {
    if (!entry.resolution.problem.empty()) return entry.resolution.problem;
  }
  return "";
}

void Findings::store(const std::string& key, std::shared_ptr<const Finding> finding) {
  ResolvedTargets resolution =
      std::visit([&](const auto& found) { return resolve_all(job_, found, limits_); }, *finding);
  const std::string problem = resolution.problem;
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[key];
  const bool is_new_problem = !problem.empty() && problem != entry.resolution.problem;
  const bool is_changed = resolution.targets != entry.resolution.targets;
  entry = {std::move(finding), std::move(resolution)};
  lock.unlock();
  if (is_new_problem) {
    count_failures(1);
    log_warning(fmt::format("a target of {} is left out: {}", job_.name, problem));
  }
  if (is_changed) changed_();
}

void Findings::count_failures(double count) {
  metrics_.add(kFailures,
               {{"tenant", tenant_in_metrics(job_.tenant)}, {"scrape_job", job_.name}, {"mechanism", mechanism_}},
               count);
}

}  // namespace ingle
