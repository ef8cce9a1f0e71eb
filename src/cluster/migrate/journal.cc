#include "cluster/migrate/journal.h"

#include <fmt/core.h>

#include <vector>

#include "base/hash.h"
#include "base/text.h"
#include "cluster/migrate/tables.h"
#include "runs/uuid.h"

namespace ingle::cluster {
namespace {

struct EarlierCopy {
  FolderIdentity folder;
  bool is_finished = false;
};

Result<std::optional<EarlierCopy>> earlier_copy(sql::Connection& db) {
  std::optional<EarlierCopy> copy;
  INGLE_TRY(
      db.run("SELECT folder, print, NOT is_closed FROM copied_folder, ingle_schema", {}, [&](const sql::Row& row) {
        copy = {{std::string(row.bytes(0)), row.integer(1)}, row.integer(2) != 0};
        return Status();
      }));
  return copy;
}

Failure other_contents(const FolderIdentity& earlier, const FolderIdentity& folder) {
  const std::string cause =
      earlier.path == folder.path
          ? fmt::format("{} has changed since a part of it was copied into this cluster", printable(folder.path))
          : fmt::format("this cluster has a part of {}, and {} holds other data", printable(earlier.path),
                        printable(folder.path));
  return fail(Fault::kUsage, cause + "; --start-over drops that part, and copies all anew");
}

// It is for the user's sake: a node that is missed here is kept out all the same.
Status check_no_nodes(sql::Connection& db) {
  std::vector<std::string> names;
  INGLE_TRY(db.run("SELECT name FROM nodes WHERE renewed + lease >= clock_micros() ORDER BY name", {},
                   [&](const sql::Row& row) {
                     names.push_back(printable(row.bytes(0)));
                     return Status();
                   }));
  if (names.empty()) return {};
  return fail(
      Fault::kUnavailable,
      fmt::format("the cluster has running nodes ({}); stop them until the folder is copied", join(names, ", ")));
}

Status check_unused(sql::Connection& db, const std::optional<EarlierCopy>& earlier) {
  INGLE_ASSIGN(const std::vector<std::string> held, kinds_of_data(db));
  if (held.empty()) return check_no_nodes(db);
  return fail(Fault::kUsage,
              fmt::format("the cluster already holds {}{}; nothing is merged or overwritten, so name an empty database",
                          join(held, ", "),
                          earlier ? fmt::format(", and was filled from {} when that held other data than this folder",
                                                printable(earlier->folder.path))
                                  : ""));
}

// Whether the folder may go in, and how.
Result<Journal::Beginning> judge(sql::Connection& db, const FolderIdentity& folder, bool start_over) {
  INGLE_ASSIGN(const std::optional<EarlierCopy> earlier, earlier_copy(db));
  const bool is_same = earlier && earlier->folder.print == folder.print;
  if (earlier && !earlier->is_finished) {
    if (start_over) return Journal::kNew;
    if (is_same) return Journal::kResumed;
    return other_contents(earlier->folder, folder);
  }
  if (is_same) return Journal::kDoneBefore;
  INGLE_TRY(check_unused(db, earlier));
  return Journal::kNew;
}

}  // namespace

Journal::Journal(sql::Database& database)
    : database_(database), runner_(static_cast<int64_t>(fingerprint(runs::random_uuid()))) {}

// Every transaction reads ingle_schema first, so the lock waits for those that are under way, and stalls all others.
// A cluster that is at work is therefore turned down before it.
Result<Journal::Beginning> Journal::begin(const FolderIdentity& folder, bool start_over) {
  INGLE_ASSIGN(const sql::Lent db, database_.connect());
  INGLE_ASSIGN(Beginning beginning, judge(*db, folder, start_over));
  if (beginning == kDoneBefore) return beginning;
  INGLE_TRY(db->script("BEGIN; SET LOCAL statement_timeout = 0; LOCK TABLE ingle_schema"));
  INGLE_ASSIGN(beginning, judge(*db, folder, start_over));
  if (beginning == kDoneBefore) return beginning;
  if (beginning == kNew) INGLE_TRY(clear_tables(*db));
  INGLE_TRY(db->script("DELETE FROM copied_folder; UPDATE ingle_schema SET is_closed = true"));
  INGLE_TRY(db->run("INSERT INTO copied_folder VALUES (?, ?, ?)", {folder.path, folder.print, runner_}));
  INGLE_TRY(db->commit());
  return beginning;
}

Result<sql::Lent> Journal::write() {
  INGLE_ASSIGN(sql::Lent db, database_.write());
  INGLE_ASSIGN(const auto runner, db->integer("SELECT runner FROM copied_folder"));
  if (runner != runner_) return fail(Fault::kUnavailable, "a later `ingle data migrate` has taken over this cluster");
  return db;
}

Status Journal::finish(const std::function<Status(sql::Connection&)>& last_changes) {
  INGLE_ASSIGN(const sql::Lent db, write());
  INGLE_TRY(db->script("SET LOCAL statement_timeout = 0"));
  INGLE_TRY(last_changes(*db));
  INGLE_TRY(db->script("UPDATE ingle_schema SET is_closed = false"));
  return db->commit();
}

}  // namespace ingle::cluster
