#include "cluster/membership.h"

#include <algorithm>
#include <ctime>
#include <random>

#include "base/log.h"

namespace ingle::cluster {
namespace {

constexpr Nanos kLongestBeat = kSecond / 2;
constexpr Nanos kPatience = 3 * kSecond;
constexpr Nanos kMicrosecond = 1000;

// Unlike steady_now(), it goes on while the machine is suspended.
Nanos time_since_boot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// A sequence would give an id twice in a database that was set back, as in a failover.
int64_t random_id() {
  std::random_device random;
  return std::uniform_int_distribution<int64_t>(1, INT64_MAX)(random);
}

// Empty if it has no bucket. Being a transaction, this fails if the cluster is closed or has newer tables. It is one
// for writing, which PostgreSQL soon ends if the node is paused in it.
Result<std::string> cluster_id_in(sql::Database& database) {
  INGLE_ASSIGN(const sql::Lent transaction, database.write());
  std::string id;
  INGLE_TRY(transaction->run("SELECT cluster FROM bucket", {}, [&](const sql::Row& row) {
    id = row.bytes(0);
    return Status();
  }));
  return id;
}

}  // namespace

Stay::Stay() : id_(random_id()) {}

bool Stay::is_sure() const { return time_since_boot() < sure_until_; }

Result<std::vector<NodeRow>> list_nodes(sql::Connection& connection) {
  std::vector<NodeRow> nodes;
  const auto add = [&](const sql::Row& row) {
    const NodeFacts facts{std::string(row.bytes(1)),
                          role_named(row.bytes(2)).value_or(NodeRole::kQuery),
                          std::string(row.bytes(3)),
                          {row.integer(4), row.integer(5), row.integer(6)}};
    nodes.push_back({row.integer(0), facts, row.integer(7) * kMicrosecond, row.integer(8) * kMicrosecond});
    return Status();
  };
  INGLE_TRY(
      connection.run("SELECT id, name, role, url, retention_ns, retention_bytes, history_retention_ns, joined, renewed "
                     "FROM nodes ORDER BY name, joined",
                     {}, add));
  return nodes;
}

Membership::Membership(Pools pools, NodeFacts facts, Nanos lease)
    : pools_(std::move(pools)), facts_(std::move(facts)), lease_(lease), postgres_("PostgreSQL", kPatience) {}

Result<std::unique_ptr<Membership>> Membership::join(Pools pools, NodeFacts facts, Nanos lease) {
  std::unique_ptr<Membership> member(new Membership(std::move(pools), std::move(facts), lease));
  INGLE_ASSIGN(const std::string joined, cluster_id_in(*member->pools_.own));
  INGLE_TRY(member->begin_stay());
  const auto renew = [self = member.get(), joined]() -> Status {
    INGLE_ASSIGN(const std::string present, cluster_id_in(*self->pools_.own));
    if (present == joined) return self->renew();
    return fail(Fault::kUnavailable, "it now has the database of another cluster; restore ours, or restart this node");
  };
  member->postgres_.start(renew, member->beat());
  return member;
}

// If this fails, the row runs out.
Membership::~Membership() {
  postgres_.stop();
  if (!stay_) return;
  stay_->sure_until_ = 0;
  if (const Result<sql::Lent> connection = connect())
    std::ignore = (*connection)->run("DELETE FROM nodes WHERE id = ?", {stay_->id()});
}

Nanos Membership::beat() const { return std::min(lease_ / 5, kLongestBeat); }

std::shared_ptr<const Stay> Membership::stay() const {
  const std::lock_guard lock(mutex_);
  return stay_;
}

Result<sql::Lent> Membership::connect() {
  INGLE_TRY(postgres_.status());
  return pools_.own->connect();
}

Result<sql::Lent> Membership::connect_for_request() {
  INGLE_TRY(postgres_.status());
  return pools_.of_requests->connect();
}

// What kept this node from renewing may have kept the others too, so after a break they get time to come back.
Status Membership::remove_silent_nodes() {
  const Nanos now = time_since_boot();
  if (now - last_renewal_ > lease_ / 2 || now - last_break_ < 4 * beat()) return {};
  INGLE_ASSIGN(const sql::Lent connection, connect());
  return connection->run(
      "DELETE FROM nodes WHERE id IN "
      "(SELECT id FROM nodes WHERE renewed + lease < clock_micros() FOR UPDATE SKIP LOCKED) RETURNING name",
      {}, [](const sql::Row& row) {
        log_warning("the node " + std::string(row.bytes(0)) + " has fallen silent, and the others take over its work");
        return Status();
      });
}

Status Membership::begin_stay() {
  const std::shared_ptr<Stay> stay(new Stay);
  INGLE_ASSIGN(const sql::Lent connection, pools_.own->connect());
  const Keeping& keeping = facts_.keeping;
  const Nanos asked = time_since_boot();
  INGLE_TRY(connection->run(
      "INSERT INTO nodes (id, name, role, url, retention_ns, retention_bytes, history_retention_ns, lease, joined, "
      "renewed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, clock_micros(), clock_micros())",
      {stay->id(), facts_.name, role_name(facts_.role), facts_.url, keeping.retention, keeping.retention_bytes,
       keeping.history_retention, lease_ / kMicrosecond}));
  note_renewal(*stay, asked);
  const std::lock_guard lock(mutex_);
  stay_ = stay;
  return {};
}

// A row that has run out and is still there can be renewed, since nobody has taken anything yet.
Status Membership::renew() {
  Stay& stay = *stay_;  // Only this thread replaces it.
  INGLE_ASSIGN(sql::Lent connection, pools_.own->connect());
  const Nanos asked = time_since_boot();
  INGLE_TRY(connection->run("UPDATE nodes SET renewed = clock_micros() WHERE id = ?", {stay.id()}));
  if (connection->changed_rows() == 1) {
    note_renewal(stay, asked);
    return {};
  }
  connection.reset();
  stay.sure_until_ = 0;
  INGLE_TRY(begin_stay());
  ++rejoins_;
  log_warning("this node was silent for longer than its lease, and has joined the cluster anew");
  return {};
}

// The database read its clock after `asked`. A tenth of the lease is left for clocks that run at different rates.
void Membership::note_renewal(Stay& stay, Nanos asked) {
  stay.sure_until_ = asked + lease_ - lease_ / 10;
  const Nanos now = time_since_boot();
  if (last_renewal_ != 0 && now - last_renewal_ > lease_ / 2) last_break_ = now;
  last_renewal_ = now;
}

}  // namespace ingle::cluster
