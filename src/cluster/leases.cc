#include "cluster/leases.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.h"

namespace ingle::cluster {
namespace {

constexpr int64_t kNobody = 0;

// False if it has changed hands since it was read, or a transaction of its holder has checked it and is still open.
Result<bool> pass_on(sql::Connection& connection, const LeaseRow& lease, int64_t node) {
  if (lease.epoch == 0) {
    INGLE_TRY(connection.run("INSERT INTO leases (name, node, epoch) VALUES (?, ?, 1) ON CONFLICT DO NOTHING",
                             {lease.name, node}));
  } else {
    INGLE_TRY(
        connection.run("UPDATE leases SET node = ?, epoch = epoch + 1 WHERE name IN "
                       "(SELECT name FROM leases WHERE name = ? AND epoch = ? FOR UPDATE SKIP LOCKED)",
                       {node, lease.name, lease.epoch}));
  }
  return connection.changed_rows() == 1;
}

Status check_epoch(sql::Connection& transaction, const std::string& name, int64_t node, int64_t epoch) {
  INGLE_ASSIGN(const std::optional<int64_t> found,
               transaction.integer("SELECT epoch FROM leases WHERE name = ? AND node = ? AND epoch = ? FOR SHARE",
                                   {name, node, epoch}));
  if (found) return {};
  return fail(Fault::kUnavailable, fmt::format("this node no longer holds the lease of the {}", name));
}

}  // namespace

Result<std::vector<LeaseRow>> list_leases(sql::Connection& connection) {
  std::vector<LeaseRow> leases;
  const auto add = [&](const sql::Row& row) {
    leases.push_back({std::string(row.bytes(0)), row.integer(1), row.integer_or_null(2)});
    return Status();
  };
  INGLE_TRY(connection.run(
      "SELECT leases.name, epoch, nodes.id FROM leases LEFT JOIN nodes ON nodes.id = node ORDER BY leases.name", {},
      add));
  return leases;
}

Status Leases::settle(const std::map<std::string, bool>& wanted) {
  const std::shared_ptr<const Stay> stay = membership_.stay();
  INGLE_ASSIGN(const sql::Lent connection, membership_.connect());
  INGLE_ASSIGN(const std::vector<LeaseRow> leases, list_leases(*connection));
  for (const auto& wish : wanted) {
    const auto row = std::find_if(leases.begin(), leases.end(), [&](const auto& r) { return r.name == wish.first; });
    INGLE_TRY(settle(*connection, row != leases.end() ? *row : LeaseRow{wish.first}, wish.second, stay));
  }
  return {};
}

Status Leases::settle(sql::Connection& connection, LeaseRow lease, bool is_wanted,
                      const std::shared_ptr<const Stay>& stay) {
  if (is_wanted && !lease.holder && stay->is_sure()) {
    INGLE_ASSIGN(const bool taken, pass_on(connection, lease, stay->id()));
    if (taken) lease = {lease.name, lease.epoch + 1, stay->id()};
  }
  const bool is_ours = lease.holder == stay->id();
  note(lease.name, is_ours && is_wanted ? std::optional(Held{lease.epoch, stay}) : std::nullopt);
  if (is_ours && !is_wanted) INGLE_TRY(pass_on(connection, lease, kNobody));
  return {};
}

std::optional<Tenure> Leases::tenure(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find(name);
  if (found == held_.end() || !found->second.stay->is_sure()) return {};
  const int64_t epoch = found->second.epoch;
  const int64_t node = found->second.stay->id();
  return Tenure{[this, name, epoch] { return epoch_held(name) == epoch; },
                [name, node, epoch](sql::Connection& open) { return check_epoch(open, name, node, epoch); }};
}

std::optional<int64_t> Leases::epoch_held(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find(name);
  return found == held_.end() ? std::nullopt : std::optional(found->second.epoch);
}

void Leases::note(const std::string& name, std::optional<Held> held) {
  const std::lock_guard lock(mutex_);
  const bool was_held = held_.erase(name) != 0;
  if (held) held_[name] = *held;
  if (was_held == held.has_value()) return;
  log_info(fmt::format("this node {} the lease of the {}", was_held ? "no longer holds" : "now holds", name));
}

}  // namespace ingle::cluster
