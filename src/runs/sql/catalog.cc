#include "runs/sql/catalog.h"

#include <fmt/core.h>

#include <mutex>

#include "runs/sql/reading.h"
#include "runs/sql/writing.h"

namespace ingle::runs {
namespace {

using sql::Connection;

Result<int64_t> pages_in_use(Connection& db) {
  INGLE_ASSIGN(const auto all, db.integer("PRAGMA page_count"));
  INGLE_ASSIGN(const auto free, db.integer("PRAGMA freelist_count"));
  return all.value_or(0) - free.value_or(0);
}

// In SQLite, gives the pages that a change freed back to the disk, and keeps count of the room that these tables take,
// which a retention by size leaves out.
Status settle(Connection& db, int64_t pages_before) {
  INGLE_ASSIGN(int64_t pages, pages_in_use(db));
  if (pages < pages_before) {
    INGLE_TRY(db.script(fmt::format("PRAGMA incremental_vacuum({})", pages_before - pages).c_str()));
    INGLE_ASSIGN(pages, pages_in_use(db));
  }
  if (pages == pages_before) return {};
  INGLE_ASSIGN(const auto page_bytes, db.integer("PRAGMA page_size"));
  return db.run("INSERT INTO marks VALUES ('lnt_bytes', ?1) ON CONFLICT DO UPDATE SET value = value + ?1",
                {(pages - pages_before) * page_bytes.value_or(0)});
}

template <class T>
bool is_conflict(const Result<T>& /*result*/) {
  return false;
}

template <class T>
bool is_conflict(const Result<OrConflict<T>>& result) {
  return std::holds_alternative<Conflict>(*result);
}

// `work(db)` in one transaction. Nothing is kept after a failure or a conflict.
template <class Work>
std::invoke_result_t<Work, Connection&> transact(sql::Database& database, Work work) {
  const bool is_file = database.dialect() == sql::Dialect::kSqlite;
  INGLE_ASSIGN(const sql::Lent db, database.write());
  INGLE_ASSIGN(const int64_t pages, is_file ? pages_in_use(*db) : 0);
  auto result = work(*db);
  if (!result || is_conflict(result)) return result;
  if (is_file) INGLE_TRY(settle(*db, pages));
  INGLE_TRY(db->commit());
  return result;
}

class SqlCatalog : public Catalog {
  // `work(db)` in one transaction.
  template <class Work>
  std::invoke_result_t<Work, Connection&> read(Work work) {
    INGLE_ASSIGN(const sql::Lent db, database_->read());
    return work(*db);
  }

  template <class Work>
  std::invoke_result_t<Work, Connection&> change(Work work) {
    std::unique_lock lock(writing_, std::defer_lock);
    if (database_->dialect() == sql::Dialect::kSqlite) lock.lock();
    return transact(*database_, work);
  }

  // A suite has one writer at a time, so its ids also grow in the order of the commits, as cursors need.
  template <class Work>
  std::invoke_result_t<Work, Connection&> change(const SuiteKey& key, Work work) {
    return change([&](Connection& db) -> std::invoke_result_t<Work, Connection&> {
      INGLE_TRY(db.lock({"lnt", key.tenant, key.name}));
      return work(db);
    });
  }

  // Makes `work(suite, arguments...)` a work for those above.
  template <class Work, class... Arguments>
  static auto in(const SuiteKey& key, Work work, const Arguments&... arguments) {
    return [&, work](Connection& db) -> std::invoke_result_t<Work, SuiteRows, Arguments...> {
      INGLE_ASSIGN(const SuiteRows suite, SuiteRows::find(db, key));
      return work(suite, arguments...);
    };
  }

 public:
  explicit SqlCatalog(std::shared_ptr<sql::Database> database) : database_(std::move(database)) {}

  Result<std::vector<std::string>> tenants() override { return read(read_tenants); }

  Result<std::vector<Suite>> suites(std::string_view tenant) override {
    return read([&](Connection& db) { return read_suites(db, tenant); });
  }

  Result<std::vector<Machine>> machines(const SuiteKey& key, std::string_view search) override {
    return read(in(key, read_machines, search));
  }

  Result<std::vector<Test>> tests(const SuiteKey& key, std::string_view run_uuid) override {
    return read(in(key, read_run_tests, run_uuid));
  }

  Result<std::vector<ProfileRow>> profiles(const SuiteKey& key, std::string_view run_uuid) override {
    return read(in(key, read_profiles, run_uuid));
  }

  Result<Page<Commit>> commits(const SuiteKey& key, const CommitFilter& filter, const Paging& paging) override {
    return read(in(key, read_commits, filter, paging));
  }

  Result<Page<Run>> runs(const SuiteKey& key, const RunFilter& filter, const Paging& paging) override {
    return read(in(key, read_runs, filter, paging));
  }

  Result<Page<Sample>> samples(const SuiteKey& key, std::string_view run_uuid, std::string_view test,
                               const Paging& paging) override {
    return read(in(key, read_samples, run_uuid, test, paging));
  }

  Result<Suite> suite(const SuiteKey& key) override { return read(in(key, read_suite)); }

  Result<Machine> machine(const SuiteKey& key, std::string_view name) override {
    return read(in(key, read_machine, name));
  }

  Result<Commit> commit(const SuiteKey& key, std::string_view value) override {
    return read(in(key, read_commit, value));
  }

  Result<Run> run(const SuiteKey& key, std::string_view uuid) override { return read(in(key, read_run, uuid)); }

  Result<ProfileRow> profile(const SuiteKey& key, std::string_view uuid) override {
    return read(in(key, [&](const SuiteRows& rows) { return read_profile_row(rows.db, uuid, &rows); }));
  }

  Result<Machine> edit_machine(const SuiteKey& key, std::string_view name,
                               const std::function<Status(Machine&)>& edit) override {
    return change(key, in(key, [&](const SuiteRows& rows) -> Result<Machine> {
                    INGLE_ASSIGN(Machine stored, read_machine(rows, name));
                    INGLE_TRY(edit(stored));
                    INGLE_TRY(put_machine(rows, stored));
                    return stored;
                  }));
  }

  Result<OrConflict<Commit>> edit_commit(const SuiteKey& key, std::string_view value,
                                         const std::function<Status(Commit&)>& edit) override {
    return change(key, in(key, [&](const SuiteRows& rows) -> Result<OrConflict<Commit>> {
                    INGLE_ASSIGN(Commit stored, read_commit(rows, value));
                    INGLE_TRY(edit(stored));
                    INGLE_ASSIGN(std::optional<Conflict> conflict, put_commit(rows, stored));
                    if (conflict) return std::move(*conflict);
                    return stored;
                  }));
  }

  Result<OrConflict<Run>> add_run(const SuiteKey& key, const NewRun& added) override {
    return change(key, [&](Connection& db) { return insert_run(db, key, added); });
  }

  Result<std::vector<ProfileRow>> remove_run(const SuiteKey& key, std::string_view uuid) override {
    return change(key, in(key, delete_run, uuid));
  }

  Result<ProfileRow> any_profile(std::string_view uuid) override {
    return read([&](Connection& db) { return read_profile_row(db, uuid, nullptr); });
  }

  Status scan_profiles(const std::function<Status(const ProfileRow&)>& visit) override {
    return read([&](Connection& db) { return scan_profile_rows(db, visit); });
  }

  Status set_packed_file(const ProfileRow& row) override {
    return change([&](Connection& db) { return put_packed_file(db, row); });
  }

  Result<uint64_t> check() override { return read(check_rows); }

 private:
  std::shared_ptr<sql::Database> database_;
  std::mutex writing_;  // SQLite would have our own writers wait by sleeping.
};

}  // namespace

std::unique_ptr<Catalog> catalog_in(std::shared_ptr<sql::Database> database) {
  return std::make_unique<SqlCatalog>(std::move(database));
}

Status change_rows(sql::Database& database, const std::function<Status(sql::Connection&)>& change) {
  return transact(database, change);
}

}  // namespace ingle::runs
