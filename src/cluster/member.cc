#include "cluster/member.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/log.h"
#include "sql/postgres.h"

namespace ingle::cluster {
namespace {

constexpr Metric kInfo{"ingle_cluster_node_info", Metric::kGauge, "The name and the role of this node."};
constexpr Metric kNodes{"ingle_cluster_nodes", Metric::kGauge, "The nodes of the cluster, as this one last saw them."};
constexpr Metric kHeld{"ingle_cluster_lease_held", Metric::kGauge, "Whether this node holds a lease."};
constexpr Metric kUp{"ingle_cluster_backend_up", Metric::kGauge, "Whether a back end answers this node."};
constexpr Metric kRejoins{"ingle_cluster_rejoins_total", Metric::kCounter,
                          "Times that this node was silent for longer than its lease."};

constexpr std::array kLeases = {kUpkeepLease, kFindingsLease};

constexpr Nanos kOwnTimeout = 6 * kSecond;
constexpr Nanos kS3Pause = kSecond;
constexpr Nanos kS3Patience = 4 * kSecond;
constexpr Nanos kMostClockLead = 10 * kMinute;
constexpr Nanos kLongestInsisting = kMinute;
constexpr std::chrono::milliseconds kPauseOfInsisting{250};

std::string default_name(const std::string& url) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const size_t colon = url.rfind(':', url.find('/', url.find("//") + 2));
  return host.data() + url.substr(colon, url.find('/', colon) - colon);
}

Keeping keeping_of(const StoreSettings& storage) {
  const uint64_t bytes = storage.retention_bytes == 0 ? INT64_MAX : storage.retention_bytes;
  return {storage.retention, static_cast<int64_t>(std::min<uint64_t>(bytes, INT64_MAX)), storage.history_retention};
}

}  // namespace

bool is_clock_ahead(Nanos now, const std::vector<NodeRow>& nodes, Nanos lease) {
  return std::all_of(nodes.begin(), nodes.end(),
                     [&](const NodeRow& node) { return now - node.renewed > lease + kMostClockLead; });
}

Member::Member(std::unique_ptr<Membership> membership, std::shared_ptr<s3::Bucket> bucket)
    : membership_(std::move(membership)), bucket_(std::move(bucket)), s3_("S3", kS3Patience), leases_(*membership_) {
  // A stop cuts the question short, which says nothing of S3.
  const auto ask = [this] {
    Status answer = bucket_->check();
    return stopping_ ? Status() : std::move(answer);
  };
  s3_.start(ask, kS3Pause);
}

Result<std::unique_ptr<Member>> Member::join(const ClusterSettings& settings, const StoreSettings& storage,
                                             const std::string& url, const Backends& backends) {
  INGLE_ASSIGN(std::shared_ptr<sql::Database> database,
               sql::open_postgres({settings.postgres, sql::PostgresSettings::kFewestConnections, kOwnTimeout, false}));
  NodeFacts facts{settings.node_name.empty() ? default_name(url) : settings.node_name, settings.role, url,
                  keeping_of(storage)};
  INGLE_ASSIGN(std::unique_ptr<Membership> membership,
               Membership::join({std::move(database), backends.database}, std::move(facts), settings.lease));
  return std::unique_ptr<Member>(new Member(std::move(membership), backends.bucket));
}

// Uploads go to the database, and reach the bucket only with the upkeep.
std::vector<std::string> Member::missing_for(NodeRole role) const {
  std::vector<std::string> names;
  for (const Probe* probe : probes()) {
    if (!probe->status() && (probe != &s3_ || role != NodeRole::kIngest)) names.push_back(probe->name());
  }
  return names;
}

// A failure is the probe's to report, and the next look makes up for it.
void Member::seek_leases() {
  std::ignore = look_around();
  const auto look = [this] {
    std::ignore = look_around();
    return membership_->beat();
  };
  looking_.start(look, membership_->beat());
}

AskTenure Member::tenure_of(const std::string& name) const {
  return [this, name] { return leases_.tenure(name); };
}

Status Member::look_around() {
  INGLE_TRY(membership_->remove_silent_nodes());
  INGLE_ASSIGN(sql::Lent connection, membership_->connect());
  INGLE_ASSIGN(std::vector<NodeRow> nodes, list_nodes(*connection));
  connection.reset();
  std::map<std::string, bool> wanted;
  for (const char* lease : kLeases) wanted[lease] = wants(lease, nodes);
  {
    const std::lock_guard lock(mutex_);
    nodes_ = std::move(nodes);
  }
  return leases_.settle(wanted);
}

// A node that alone is cut off from the bucket must not keep the others from the work.
bool Member::wants(const std::string& lease, const std::vector<NodeRow>& nodes) {
  if (s3_.silence() > kS3Patience + membership_->lease()) return false;
  if (lease != kUpkeepLease) return facts().role != NodeRole::kIngest && is_searching_;
  return facts().role != NodeRole::kQuery && !would_expire_too_much(nodes);
}

// It would if its clock is ahead, or if it was started with a shorter retention than another node.
bool Member::would_expire_too_much(const std::vector<NodeRow>& nodes) {
  if (nodes.empty()) return true;  // It is no member just now.
  if (!std::exchange(is_ahead_, is_clock_ahead(system_clock().now(), nodes, membership_->lease())) && is_ahead_)
    log_warning("this machine's clock is far ahead of PostgreSQL's, so this node does no upkeep; set both clocks");
  const auto keeper = std::find_if(nodes.begin(), nodes.end(), [&](const NodeRow& node) {
    return node.facts.role != NodeRole::kQuery && node.facts.keeping > facts().keeping;
  });
  if (!std::exchange(is_outkept_, keeper != nodes.end()) && is_outkept_) {
    log_warning(
        fmt::format("the node {} keeps more data than this one would, and so does the upkeep in its place; give "
                    "all nodes the same retention settings",
                    keeper->facts.name));
  }
  return is_outkept_ || is_ahead_;
}

Status Member::insist(const std::function<Status()>& attempt) const {
  const Nanos end = steady_now() + kLongestInsisting;
  while (true) {
    Status status = membership_->postgres().status();
    if (status) status = attempt();
    if (status || status.error().fault != Fault::kUnavailable || stopping_ || steady_now() >= end) return status;
    std::this_thread::sleep_for(kPauseOfInsisting);
  }
}

void Member::begin_stop() {
  stopping_ = true;
  bucket_->stop();
}

std::string Member::metrics() const {
  Metrics metrics;
  metrics.set(kInfo, {{"name", facts().name}, {"role", role_name(facts().role)}}, 1);
  metrics.set(kRejoins, {}, static_cast<double>(membership_->rejoins()));
  metrics.set(kUp, {{"backend", "postgres"}}, membership_->postgres().status() ? 1 : 0);
  metrics.set(kUp, {{"backend", "s3"}}, s3_.status() ? 1 : 0);
  for (const char* lease : kLeases) metrics.set(kHeld, {{"lease", lease}}, leases_.tenure(lease) ? 1 : 0);
  for (const NodeRole role : {NodeRole::kAll, NodeRole::kIngest, NodeRole::kQuery})
    metrics.set(kNodes, {{"role", role_name(role)}}, 0);
  const std::lock_guard lock(mutex_);
  for (const NodeRow& node : nodes_) metrics.add(kNodes, {{"role", role_name(node.facts.role)}});
  return metrics.text();
}

}  // namespace ingle::cluster
