#include "runs/sqlite/catalog.h"

#include <fmt/core.h>

#include "runs/sql/catalog.h"
#include "store/local_shelf.h"
#include "store/sqlite/folder.h"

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

Result<bool> has_tables(sql::Database& database) {
  INGLE_ASSIGN(const sql::Lent db, database.connect());
  INGLE_ASSIGN(const auto found, db->integer("SELECT 1 FROM sqlite_master WHERE name = 'lnt_profiles'"));
  return found.has_value();
}

}  // namespace

Result<Backend> open_runs(const std::string& folder) {
  const std::string blobs = folder + '/' + kBlobsFolder;
  INGLE_TRY(make_folder(blobs));
  const std::shared_ptr<sql::Database> database = sqlite::head_database(folder);
  INGLE_ASSIGN(const bool exists, has_tables(*database));
  if (!exists) {
    // New, empty tables would list none of the blobs, and they would be swept away.
    INGLE_ASSIGN(const std::vector<std::string> files, list_files(blobs));
    if (!files.empty()) {
      return fail(Fault::kBadInput,
                  fmt::format("{} has no runs, and the files in {} cannot be read without them; restore a backup",
                              sqlite::head_path(folder), blobs));
    }
    INGLE_TRY(change_rows(*database, [](sql::Connection& db) { return db.script(kTables); }));
  }
  return Backend{catalog_in(database), local_shelf(blobs)};
}

Result<std::unique_ptr<Catalog>> open_runs_to_read(const std::string& folder) {
  const std::shared_ptr<sql::Database> database = sqlite::head_database(folder, false);
  INGLE_ASSIGN(const bool exists, has_tables(*database));
  return exists ? catalog_in(database) : nullptr;
}

}  // namespace ingle::runs
