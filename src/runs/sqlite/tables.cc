#include "runs/sqlite/tables.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle::runs {
namespace {

// `words` is what a search looks in. A column that can be long comes last, where a list need not read past it.
// The id of a run is never used twice, since cursors name it.
constexpr const char* kTables = R"(
  CREATE TABLE IF NOT EXISTS lnt_suites (
    id INTEGER PRIMARY KEY,
    tenant BLOB NOT NULL,
    name BLOB NOT NULL,
    UNIQUE (tenant, name)
  );
  CREATE TABLE IF NOT EXISTS lnt_names (
    suite INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    name BLOB NOT NULL,
    PRIMARY KEY (suite, kind, name)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS lnt_machines (
    id INTEGER PRIMARY KEY,
    suite INTEGER NOT NULL,
    name BLOB NOT NULL,
    tracked INTEGER NOT NULL,
    words BLOB NOT NULL,
    fields BLOB NOT NULL,
    UNIQUE (suite, name)
  );
  CREATE TABLE IF NOT EXISTS lnt_commits (
    id INTEGER PRIMARY KEY,
    suite INTEGER NOT NULL,
    value BLOB NOT NULL,
    ordinal INTEGER,
    tag BLOB,
    words BLOB NOT NULL,
    fields BLOB NOT NULL,
    UNIQUE (suite, value),
    UNIQUE (suite, ordinal)
  );
  CREATE INDEX IF NOT EXISTS lnt_commits_by_suite ON lnt_commits (suite);
  CREATE TABLE IF NOT EXISTS lnt_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    suite INTEGER NOT NULL,
    uuid BLOB NOT NULL,
    machine INTEGER NOT NULL,
    commit_id INTEGER NOT NULL,
    submitted_ns INTEGER NOT NULL,
    tests INTEGER NOT NULL,
    profiles INTEGER NOT NULL,
    parameters BLOB NOT NULL,
    UNIQUE (suite, uuid)
  );
  CREATE INDEX IF NOT EXISTS lnt_runs_by_suite ON lnt_runs (suite);
  CREATE INDEX IF NOT EXISTS lnt_runs_by_machine ON lnt_runs (suite, machine);
  CREATE INDEX IF NOT EXISTS lnt_runs_by_commit ON lnt_runs (suite, commit_id);
  CREATE TABLE IF NOT EXISTS lnt_tests (
    run INTEGER NOT NULL,
    last_sample INTEGER NOT NULL,  -- The samples of a run count from 1, by the name of their test.
    name BLOB NOT NULL,
    metrics BLOB NOT NULL,
    PRIMARY KEY (run, last_sample)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS lnt_profiles (
    uuid BLOB NOT NULL UNIQUE,
    run INTEGER NOT NULL,
    test BLOB NOT NULL,
    form INTEGER NOT NULL,
    file BLOB NOT NULL,
    first_byte INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    packed_file BLOB,
    packed_bytes INTEGER
  );
  CREATE INDEX IF NOT EXISTS lnt_profiles_by_run ON lnt_profiles (run);
)";

}  // namespace

Result<bool> has_tables(sqlite::Connection& db) {
  INGLE_ASSIGN(const auto found, db.integer("SELECT 1 FROM sqlite_master WHERE name = 'lnt_profiles'"));
  return found.has_value();
}

Status make_tables(sqlite::Connection& db) { return db.script(kTables); }

Result<SuiteRows> SuiteRows::find(sqlite::Connection& db, const SuiteKey& key) {
  INGLE_ASSIGN(const auto id,
               db.integer("SELECT id FROM lnt_suites WHERE tenant = ? AND name = ?", {key.tenant, key.name}));
  if (!id) return fail(kNotStored, fmt::format("there is no suite {}; its first run makes it", in_quotes(key.name)));
  return SuiteRows{db, *id, key.name};
}

Failure SuiteRows::lacks(std::string_view kind, std::string_view what) const {
  return fail(kNotStored, fmt::format("suite {} has no {} {}", in_quotes(name), kind, in_quotes(what)));
}

Result<int64_t> SuiteRows::machine_id(std::string_view machine) const {
  INGLE_ASSIGN(const auto found, db.integer("SELECT id FROM lnt_machines WHERE suite = ? AND name = ?", {id, machine}));
  if (!found) return lacks("machine", machine);
  return *found;
}

Result<int64_t> SuiteRows::run_id(std::string_view uuid) const {
  INGLE_ASSIGN(const auto found,
               db.integer("SELECT id FROM lnt_runs WHERE suite = ? AND uuid = ?", {id, to_lower(uuid)}));
  if (!found) return lacks("run", uuid);
  return *found;
}

}  // namespace ingle::runs
