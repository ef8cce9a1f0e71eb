// The driver for SQLite. Failures name the file.
#pragma once

#include <map>

#include "base/time.h"
#include "sql/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace ingle::sql {

// Nothing is put off, and a write transaction has the whole file, so it needs no locks.
class SqliteConnection final : public Connection {
 public:
  static Result<std::unique_ptr<SqliteConnection>> open(const std::string& path, bool may_write = true);

  // For reading a file that nobody is writing. It takes no lock, and makes or changes no file, not even the -shm.
  static Result<std::unique_ptr<SqliteConnection>> open_untouched(const std::string& path);
  ~SqliteConnection() override;

  Dialect dialect() const override { return Dialect::kSqlite; }
  Status script(const char* sql) override;
  Status run(const char* sql, Parameters parameters, const Visitor& visit = {}) override;
  Status queue(const char* sql, Parameters parameters, const Visitor& visit = {}) override {
    return run(sql, parameters, visit);
  }
  Status wait() override { return {}; }
  int64_t changed_rows() const override;
  Status lock(std::initializer_list<std::string_view> /*name*/) override { return {}; }
  Status commit() override { return run("COMMIT", {}); }
  uint64_t era() const override { return 0; }
  const std::string& place() const override { return path_; }

  bool in_transaction() const;

  // Writes a consistent copy of the database, without its free pages, to a new file.
  Status copy_to(const std::string& path);

 private:
  explicit SqliteConnection(std::string path) : path_(std::move(path)) {}
  Status step_all(sqlite3_stmt* statement, Parameters parameters, const Visitor& visit);
  Failure failure(int code) const;

  std::string path_;
  sqlite3* database_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
};

// `open` is called for each connection that is needed. Some idle ones are kept for their statements and page caches.
// When one comes back, those that have been idle for `longest_idle` are closed.
std::shared_ptr<Database> sqlite_database(std::function<Result<std::unique_ptr<SqliteConnection>>()> open,
                                          Nanos longest_idle = 10 * kSecond);

}  // namespace ingle::sql
