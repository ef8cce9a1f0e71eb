#include "collect/discovery/discovery.h"

#include <chrono>
#include <map>
#include <set>
#include <tuple>

#include "base/log.h"
#include "collect/discovery/sources.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

// Changes come in bursts, such as the pods of a list, and each publication walks all the targets.
constexpr std::chrono::milliseconds kGatherTime{200};

constexpr Metric kDiscovered{"ingle_discovery_targets", Metric::kGauge, "Discovered targets that are being scraped."};

// What kDiscovered counts by: the tenant, the job and the mechanism.
using Origin = std::tuple<std::string_view, std::string_view, std::string_view>;

Origin origin_of(const Findings& findings) {
  return {findings.job().tenant, findings.job().name, findings.mechanism()};
}

void set_discovered(Metrics& metrics, const Origin& origin, double count) {
  const auto& [tenant, job, mechanism] = origin;
  metrics.set(kDiscovered, {{"tenant", tenant_in_metrics(tenant)}, {"scrape_job", job}, {"mechanism", mechanism}},
              count);
}

// Gathers targets so that no profile is stored twice under the same tenant and labels. The first to claim one keeps it.
class DistinctTargets {
 public:
  explicit DistinctTargets(uint64_t limit) : limit_(limit) {}

  // False if nothing of it was new, or there is no room for it.
  bool add(Target target) {
    std::set<std::string>& claimed = profiles_[{target.tenant, target.labels}];
    const bool is_repeat = !claimed.empty();
    std::erase_if(target.endpoints, [&](const Endpoint& endpoint) { return claimed.contains(endpoint.name); });
    if (is_repeat && target.endpoints.empty()) return false;
    overflowed_ = targets_.size() >= limit_;
    if (overflowed_) return false;
    for (const Endpoint& endpoint : target.endpoints) claimed.insert(endpoint.name);
    targets_.push_back(std::move(target));
    return true;
  }

  const std::vector<Target>& all() const { return targets_; }
  bool overflowed() const { return overflowed_; }

 private:
  uint64_t limit_;
  bool overflowed_ = false;
  std::map<std::pair<std::string, Labels>, std::set<std::string>> profiles_;
  std::vector<Target> targets_;
};

}  // namespace

// One source of one job, and the thread that follows it.
class Discovery::Source {
 public:
  Source(const Job& job, const SourceConfig& config, const Limits& limits, Discovery& owner)
      : config_(config),
        findings_(job, mechanism_of(config), limits, owner.metrics_, [&owner] { owner.note_change(); }) {}
  ~Source() { stop(); }

  const Findings& findings() const { return findings_; }

  void inherit(const Source& earlier) {
    if (origin_of(earlier.findings_) != origin_of(findings_) || earlier.config_.index() != config_.index()) return;
    findings_.inherit(earlier.findings_, [this](const std::string& key) {
      return std::visit([&](const auto& config) { return covers(config, key); }, config_);
    });
  }

  void start() {
    thread_ = std::thread(
        [this] { std::visit([this](const auto& config) { follow(config, findings_, waiter_); }, config_); });
  }

  void stop() {
    waiter_.stop();
    if (thread_.joinable()) thread_.join();
  }

 private:
  const SourceConfig& config_;
  Findings findings_;
  Waiter waiter_;
  std::thread thread_;
};

// One configuration at work.
struct Discovery::Plan {
  Config config;
  std::vector<Target> static_targets;
  std::vector<std::unique_ptr<Source>> sources;  // They refer to the jobs above.
};

Discovery::Discovery(Publish publish, Metrics& metrics)
    : publish_(std::move(publish)), metrics_(metrics), publisher_([this] { publish_changes(); }) {}

Discovery::~Discovery() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  publisher_.join();
  plan_.reset();  // Its threads use the other members.
}

// Every source starts anew, so a reload also asks each for its targets at once.
Status Discovery::apply(const Config& config) {
  const std::lock_guard publishing(publish_mutex_);
  const std::shared_ptr<const Plan> old = plan();
  const auto next =
      std::make_shared<Plan>(Plan{{.limits = old ? old->config.limits : config.limits, .jobs = config.jobs}});
  const Limits& limits = next->config.limits;
  INGLE_ASSIGN(next->static_targets, static_targets(next->config.jobs, limits));
  for (const Job& job : next->config.jobs) {
    for (const SourceConfig& source : job.sources) {
      next->sources.push_back(std::make_unique<Source>(job, source, limits, *this));
    }
  }
  if (old) hand_over(*old, *next);
  {
    const std::lock_guard lock(mutex_);
    plan_ = next;
  }
  publish_plan();
  for (const auto& source : next->sources) source->start();
  return {};
}

std::vector<DiscoveryHealth> Discovery::health() const {
  std::vector<DiscoveryHealth> all;
  const std::shared_ptr<const Plan> current = plan();
  if (!current) return all;
  for (const auto& source : current->sources) {
    const Findings& findings = source->findings();
    all.push_back({findings.job().name, findings.mechanism(), findings.last_error(), findings.job().tenant});
  }
  return all;
}

void Discovery::hand_over(const Plan& old, const Plan& next) {
  std::set<Origin> continued;
  for (const auto& source : next.sources) continued.insert(origin_of(source->findings()));
  for (const auto& earlier : old.sources) {
    earlier->stop();
    for (const auto& source : next.sources) source->inherit(*earlier);
    const Origin origin = origin_of(earlier->findings());
    if (!continued.contains(origin)) set_discovered(metrics_, origin, 0);
  }
}

std::shared_ptr<const Discovery::Plan> Discovery::plan() const {
  const std::lock_guard lock(mutex_);
  return plan_;
}

void Discovery::note_change() {
  const std::lock_guard lock(mutex_);
  changed_ = true;
  wake_.notify_one();
}

void Discovery::publish_changes() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return changed_ || stopping_; });
    if (wake_.wait_for(lock, kGatherTime, [this] { return stopping_; })) return;
    changed_ = false;
    lock.unlock();
    const std::lock_guard publishing(publish_mutex_);
    publish_plan();
  }
}

// Needs publish_mutex_.
void Discovery::publish_plan() {
  const std::shared_ptr<const Plan> current = plan();
  const uint64_t limit = current->config.limits.max_targets;
  DistinctTargets targets(limit);
  for (const Target& target : current->static_targets) targets.add(target);
  std::map<Origin, double> counts;
  for (const auto& source : current->sources) {
    const Findings& findings = source->findings();
    double& count = counts[origin_of(findings)];
    for (Target& target : findings.targets()) count += targets.add(std::move(target)) ? 1 : 0;
  }
  for (const auto& [origin, count] : counts) set_discovered(metrics_, origin, count);
  if (targets.overflowed())
    log_warning("some targets are left out: " + over_limit("their number", limit, "max_targets").value().message);
  publish_(targets.all());
}

}  // namespace ingle
