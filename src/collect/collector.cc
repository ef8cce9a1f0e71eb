#include "collect/collector.h"

#include "base/log.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

constexpr Metric kReloads{"ingle_config_reloads_total", Metric::kCounter, "Readings of the configuration on SIGHUP."};
constexpr Metric kTargets{"ingle_scrape_targets", Metric::kGauge, "Processes that are being scraped."};
constexpr Metric kUp{"ingle_scrape_up", Metric::kGauge, "Whether the last scrape of an endpoint worked."};
constexpr Metric kLastError{"ingle_scrape_last_error", Metric::kGauge, "Why the last scrape of an endpoint failed."};
constexpr Metric kStateBytes{"ingle_delta_state_bytes", Metric::kGauge,
                             "Memory that the fast delta keeps for targets."};

void add_target(Metrics& metrics, const TargetHealth& entry) {
  const Target& target = *entry.target;
  const std::string_view tenant = tenant_in_metrics(target.tenant);
  metrics.add(kTargets, {{"tenant", tenant}});
  for (size_t i = 0; i < entry.endpoints.size(); ++i) {
    const EndpointHealth& health = entry.endpoints[i];
    if (!health.last_scrape) continue;
    const std::string& profile = target.endpoints[i].name;
    metrics.add(kStateBytes, {{"tenant", tenant}}, static_cast<double>(health.state_bytes));
    metrics.set(kUp, {{"tenant", tenant}, {"scrape_job", target.job}, {"target", target.url}, {"profile", profile}},
                health.last_error.empty() ? 1 : 0);
    if (health.last_error.empty()) continue;
    metrics.set(kLastError,
                {{"tenant", tenant},
                 {"scrape_job", target.job},
                 {"target", target.url},
                 {"profile", profile},
                 {"error", health.last_error}},
                1);
  }
}

}  // namespace

Collector::Collector(Scraper::Sink sink, DeltaMethod method, const std::string& folder, const Limits& limits,
                     const Clock& clock, Metrics& metrics)
    : metrics_(metrics),
      monitor_(method, folder + "/mismatches", metrics),
      scraper_(std::move(sink), monitor_, limits, clock, metrics),
      discovery_([this](const std::vector<Target>& targets) { take(targets); }, metrics) {}

void Collector::take(const std::vector<Target>& targets) {
  if (!is_choice_left_) return scraper_.set_targets(targets);
  auto found = std::make_shared<const std::vector<Target>>(targets);
  const std::lock_guard lock(mutex_);
  found_.swap(found);
}

std::shared_ptr<const std::vector<Target>> Collector::found() const {
  const std::lock_guard lock(mutex_);
  return found_;
}

void Collector::reload(const Result<Config>& config) {
  const Status status = config ? discovery_.apply(*config) : Failure(config.error());
  metrics_.add(kReloads, {{"result", status ? "ok" : "failed"}});
  status ? log_info("the configuration was reloaded")
         : log_warning("the old configuration stays: " + status.error().message);
}

std::string Collector::target_metrics() const {
  const std::vector<TargetHealth> all = targets();
  Metrics metrics;
  metrics.set(kTargets, {}, 0);
  metrics.set(kStateBytes, {}, 0);
  for (const TargetHealth& entry : all) add_target(metrics, entry);
  return metrics.text();
}

}  // namespace ingle
