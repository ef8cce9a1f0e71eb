#include "sql/postgres/migrations.h"

#include <fmt/core.h>

#include "sql/postgres/connection.h"

namespace ingle::sql {
namespace {

constexpr Nanos kLongestMigration = kHour;

// It is 0 in a database without our tables. A query of pg_tables sees them even if they were made a moment ago.
Result<int64_t> stored_version(Connection& db) {
  INGLE_ASSIGN(
      const auto exists,
      db.integer("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'ingle_schema'"));
  if (!exists) return 0;
  INGLE_ASSIGN(const auto version, db.integer("SELECT version FROM ingle_schema"));
  if (!version) return fail(Fault::kInternal, db.place() + " is damaged: the table ingle_schema is empty");
  return *version;
}

std::string mismatch(const Connection& db, int64_t stored, int64_t known) {
  if (stored == 0) return fmt::format("the database in {} has no tables of Ingle", db.place());
  return fmt::format("the database in {} has version {} of the tables, and this ingle knows version {}; {}", db.place(),
                     stored, known, stored > known ? "use a newer ingle" : "start a node of this one to upgrade them");
}

Status upgrade(PostgresConnection& db, std::span<const Migration> all, int64_t from) {
  // The lock waits for the transactions of older nodes.
  INGLE_TRY(db.script(from == 0 ? "CREATE TABLE ingle_schema (version bigint NOT NULL, is_closed boolean NOT NULL "
                                  "DEFAULT false); INSERT INTO ingle_schema VALUES (0)"
                                : "LOCK TABLE ingle_schema"));
  for (const Migration& migration : all) {
    if (migration.version > from) INGLE_TRY(db.script(migration.script));
  }
  return db.run("UPDATE ingle_schema SET version = ?", {all.back().version});
}

}  // namespace

Status migrate(PostgresConnection& connection, std::span<const Migration> all, bool may_change) {
  const int64_t known = all.back().version;
  INGLE_TRY(connection.queue("BEGIN", {}));
  INGLE_TRY(connection.be_patient(kLongestMigration));
  INGLE_TRY(connection.lock({"migration"}));
  INGLE_ASSIGN(const int64_t stored, stored_version(connection));
  if (stored > known || (stored < known && !may_change))
    return fail(Fault::kBadInput, mismatch(connection, stored, known));
  if (stored < known)
    INGLE_TRY(in_context(stored == 0 ? "making the tables" : "upgrading the tables", upgrade(connection, all, stored)));
  return connection.commit();
}

// Another node can answer, so the failure is one that may pass.
Status queue_version_check(PostgresConnection& connection, bool filling) {
  const auto check = [&connection, filling](const Row& row) -> Status {
    const int64_t known = migrations().back().version;
    if (row.integer(0) != known) return fail(Fault::kUnavailable, mismatch(connection, row.integer(0), known));
    if (row.integer(2) != 0 && !filling) {
      return fail(Fault::kUnavailable,
                  fmt::format("the cluster in {} has only a part of a data folder; let `ingle data migrate` finish, or "
                              "run it again",
                              connection.place()));
    }
    return connection.note_tables(row.integer(1));
  };
  return connection.queue("SELECT version, tableoid, is_closed FROM ingle_schema", {}, check);
}

}  // namespace ingle::sql
