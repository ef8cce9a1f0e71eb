#include "cluster/migrate/migrate.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/hash.h"
#include "base/varint.h"
#include "cluster/migrate/tables.h"
#include "sql/sqlite.h"
#include "store/sqlite/folder.h"

namespace ingle::cluster {
namespace {

struct FolderSurvey {
  std::vector<CopiedTable> tables;
  Nanos horizon = 0;
  int64_t print = 0;
};

Status check_integrity(sql::Database& folder) {
  INGLE_ASSIGN(const sql::Lent db, folder.read());
  return db->run("PRAGMA integrity_check(1)", {}, [&](const sql::Row& row) -> Status {
    if (row.bytes(0) == "ok") return {};
    return fail(Fault::kBadInput, db->place() + " is damaged; restore a backup");
  });
}

// Files never change, so their rows stand for them. An empty table does not count, since a newer server adds some.
Result<FolderSurvey> survey(sql::Database& folder, const std::vector<std::string>& binary_infos,
                            sql::Database& cluster) {
  FolderSurvey found;
  INGLE_ASSIGN(found.tables, survey_tables(folder, cluster));
  INGLE_ASSIGN(const sql::Lent db, folder.read());
  INGLE_ASSIGN(const auto horizon, db->integer("SELECT value FROM marks WHERE name = 'horizon'"));
  found.horizon = horizon.value_or(0);
  std::vector<std::string> parts = {std::to_string(found.horizon)};
  for (const CopiedTable& table : found.tables) {
    if (table.print.rows != 0) parts.push_back(fmt::format("{} {}", table.name, table.print.in_order));
  }
  for (const std::string& path : binary_infos) parts.push_back(path.substr(path.rfind('/')));
  std::sort(parts.begin(), parts.end());
  std::string all;
  for (const std::string& part : parts) append_sized_bytes(all, part);
  found.print = static_cast<int64_t>(fingerprint(all));
  return found;
}

// `work(table, advance)` for each table that is copied as it is.
template <class Work>
Status for_plain_tables(const FolderSurvey& found, std::string_view step, const StepProgress& progress, Work work) {
  uint64_t total = 0;
  uint64_t done = 0;
  for (const CopiedTable& table : found.tables) total += table.names_files ? 0 : table.print.bytes;
  const Advance advance = [&](uint64_t bytes) { progress(step, done += bytes, total); };
  for (const CopiedTable& table : found.tables) {
    if (!table.names_files) INGLE_TRY(work(table, advance));
  }
  return {};
}

Result<StoredTotals> equal_totals(Contents& folder, Contents& cluster, const CopiedFiles& files,
                                  const StepProgress& progress) {
  const auto of = [&](std::string_view step) {
    return [&progress, step](uint64_t done, uint64_t total) { progress(step, done, total); };
  };
  INGLE_ASSIGN(const StoredTotals here, totals_of(folder, files.packs_left_out, of("Adding up the folder")));
  INGLE_ASSIGN(const StoredTotals there, totals_of(cluster, {}, of("Adding up the cluster")));
  INGLE_TRY(compare_totals(here, there));
  return here;
}

Status check_count(sql::Connection& db, const char* statement, uint64_t expected, std::string_view what) {
  INGLE_ASSIGN(const auto count, db.integer(statement));
  if (count == static_cast<int64_t>(expected)) return {};
  return fail(Fault::kCheckFailed,
              fmt::format("the cluster lists {} {}, and the folder {}", count.value_or(0), what, expected));
}

Status make_last_changes(sql::Connection& db, Nanos horizon, const CopiedFiles& files) {
  constexpr const char* kRecount = R"(
      UPDATE lnt_runs r SET profiles = (SELECT count(*) FROM lnt_profiles WHERE run = r.id)
      WHERE profiles != (SELECT count(*) FROM lnt_profiles WHERE run = r.id))";
  INGLE_TRY(check_count(db, "SELECT count(*) FROM packs", files.packs, "packs"));
  INGLE_TRY(check_count(db, "SELECT count(*) FROM lnt_profiles", files.lnt_profiles, "profiles of LNT runs"));
  if (!files.left_out.empty()) INGLE_TRY(db.run(kRecount, {}));
  if (horizon != 0) INGLE_TRY(db.run("INSERT INTO marks VALUES ('horizon', ?)", {horizon}));
  return advance_ids(db);
}

// `ingle token` writes to a folder without its lock. Only a new connection sees that.
Status check_unchanged(const std::string& path, Contents& folder, sql::Database& cluster, int64_t print) {
  const auto anew =
      sql::sqlite_database([&] { return sql::SqliteConnection::open_untouched(sqlite::head_path(path)); });
  INGLE_ASSIGN(const FolderSurvey found, survey(*anew, folder.binary_infos(), cluster));
  if (found.print == print) return {};
  return fail(Fault::kUnavailable, path + " has changed while it was copied; --start-over copies all anew");
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::canonical(path, error);
  return error ? path : absolute.string();
}

Result<Migrated> copy_and_compare(const CopySides& sides, const FolderSurvey& found, const MigrateOptions& options) {
  Migrated migrated;
  for (const CopiedTable& table : found.tables) migrated.rows[table.name] = table.print.rows;
  INGLE_TRY(for_plain_tables(found, "Copying rows", options.progress, [&](const auto& table, const auto& advance) {
    return copy_rows(table, *sides.folder.database(), sides.journal, advance);
  }));
  const bool has_runs = migrated.rows.contains("lnt_profiles");
  INGLE_ASSIGN(migrated.files, copy_files(sides, has_runs, options.skip_damaged, options.progress));
  INGLE_TRY(for_plain_tables(found, "Comparing rows", options.progress, [&](const auto& table, const auto& advance) {
    return compare_rows(table, *sides.cluster.database(), advance);
  }));
  INGLE_ASSIGN(migrated.totals, equal_totals(sides.folder, sides.witness, migrated.files, options.progress));
  return migrated;
}

}  // namespace

Result<Migrated> migrate(const std::string& folder, const ClusterSettings& settings, const MigrateOptions& options) {
  INGLE_ASSIGN(const std::unique_ptr<Contents> from, Contents::of_folder(folder));
  INGLE_ASSIGN(const std::unique_ptr<Contents> to, Contents::of_cluster(settings, Purpose::kFilling));
  INGLE_ASSIGN(const std::unique_ptr<Contents> witness, Contents::of_cluster(settings, Purpose::kFilling));
  options.progress("Reading the folder", 0, 0);
  INGLE_TRY(check_integrity(*from->database()));
  INGLE_ASSIGN(const FolderSurvey found, survey(*from->database(), from->binary_infos(), *to->database()));

  Journal journal(*to->database());
  INGLE_ASSIGN(const Journal::Beginning beginning,
               journal.begin({absolute_path(folder), found.print}, options.start_over));
  if (beginning == Journal::kDoneBefore) return Migrated{.was_done_before = true};
  options.on_closed(beginning == Journal::kResumed);

  INGLE_ASSIGN(Migrated migrated, copy_and_compare({*from, *to, *witness, journal}, found, options));
  INGLE_TRY(check_unchanged(folder, *from, *to->database(), found.print));
  INGLE_TRY(journal.finish([&](sql::Connection& db) { return make_last_changes(db, found.horizon, migrated.files); }));
  return migrated;
}

}  // namespace ingle::cluster
