#include "store/s3/ledger.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle::s3 {

// A database that has taken the place of ours knows none of our objects, and would have them all swept away.
Result<sql::Lent> Ledger::connect() {
  INGLE_ASSIGN(sql::Lent connection, database_->connect());
  if (cluster_.empty()) return connection;
  const auto is_ours = connection->integer("SELECT 1 FROM bucket WHERE cluster = ?", {cluster_});
  if (!is_ours)
    return fail(Fault::kUnavailable, is_ours.error().message);  // A missing table is no damage of an object.
  if (!*is_ours) return fail(Fault::kUnavailable, connection->place() + " now has the database of another cluster");
  return connection;
}

// One statement, committed. Returns how many rows it changed.
Result<int64_t> Ledger::run(const char* sql, sql::Parameters parameters, const sql::Visitor& visit) {
  INGLE_ASSIGN(const sql::Lent connection, connect());
  INGLE_TRY(connection->run(sql, parameters, visit));
  return connection->changed_rows();
}

Result<std::optional<Ledger::Identity>> Ledger::identity() {
  std::optional<Identity> found;
  INGLE_TRY(run("SELECT cluster, place FROM bucket", {}, [&](const sql::Row& row) {
    found = {std::string(row.bytes(0)), std::string(row.bytes(1))};
    return Status();
  }));
  return found;
}

Result<Ledger::Identity> Ledger::propose(const Identity& identity) {
  INGLE_TRY(run("INSERT INTO bucket (cluster, place) VALUES (?, ?) ON CONFLICT DO NOTHING",
                {identity.cluster, identity.place}));
  INGLE_ASSIGN(const std::optional<Identity> found, this->identity());
  if (!found) return fail(Fault::kUnavailable, "the database has lost the id of the cluster");
  return *found;
}

Status Ledger::claim(const std::string& object) {
  INGLE_ASSIGN(const int64_t added, run("INSERT INTO objects (name) VALUES (?) ON CONFLICT DO NOTHING", {object}));
  if (added == 1) return {};
  return fail(Fault::kUnavailable, fmt::format("the name {} has been used already", in_quotes(object)));
}

Status Ledger::renew(const std::string& object, const std::string& upload) {
  INGLE_ASSIGN(const int64_t renewed,
               run("UPDATE objects SET changed = clock_timestamp(), upload = ? WHERE name = ? AND NOT condemned",
                   {upload, object}));
  if (renewed == 1) return {};
  return fail(Fault::kUnavailable, fmt::format("writing {} took so long that it was swept away", object));
}

Result<bool> Ledger::is_listed(const std::string& object) {
  INGLE_ASSIGN(const sql::Lent connection, connect());
  INGLE_ASSIGN(const std::optional<int64_t> uses,
               connection->integer("SELECT uses FROM objects WHERE name = ?", {object}));
  return uses.value_or(0) > 0;
}

Result<std::set<std::string>> Ledger::standing() {
  std::set<std::string> objects;
  INGLE_TRY(run("SELECT name FROM objects WHERE NOT condemned", {}, [&](const sql::Row& row) {
    objects.emplace(row.bytes(0));
    return Status();
  }));
  return objects;
}

// A row that a transaction is listing is locked, and so left alone.
Result<std::vector<Ledger::Condemned>> Ledger::condemn(Nanos length) {
  std::vector<Condemned> condemned;
  const auto add = [&](const sql::Row& row) {
    condemned.push_back({std::string(row.bytes(0)), std::string(row.bytes(1))});
    return Status();
  };
  INGLE_TRY(
      run("WITH due AS MATERIALIZED (SELECT name FROM objects "
          "  WHERE uses = 0 AND changed <= now() - ? * interval '1 millisecond' "
          "  ORDER BY changed LIMIT 100 FOR UPDATE SKIP LOCKED) "
          "UPDATE objects SET condemned = true, changed = clock_timestamp() FROM due WHERE objects.name = due.name "
          "RETURNING objects.name, upload",
          {length / kMillisecond}, add));
  return condemned;
}

Status Ledger::forget(const std::string& object) {
  INGLE_TRY(run("DELETE FROM objects WHERE name = ? AND condemned", {object}));
  return {};
}

Result<bool> Ledger::take_turn_to_list(Nanos length) {
  INGLE_ASSIGN(const int64_t taken,
               run("UPDATE bucket SET listed = now() WHERE listed <= now() - ? * interval '1 millisecond'",
                   {length / kMillisecond}));
  return taken == 1;
}

// A stray must never come to be listed: its row may have been forgotten while a paused sweeper is about to delete it.
Status Ledger::condemn_strays(const std::vector<std::string>& objects) {
  if (objects.empty()) return {};
  const std::string lines = join(objects, "\n");
  INGLE_TRY(
      run("INSERT INTO objects (name, condemned) SELECT decode(line, 'escape'), true "
          "FROM unnest(string_to_array(encode(?, 'escape'), chr(10))) AS line ON CONFLICT DO NOTHING",
          {lines}));
  return {};
}

}  // namespace ingle::s3
