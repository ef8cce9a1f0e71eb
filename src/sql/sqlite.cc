#include "sql/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <mutex>
#include <vector>

#include "base/files.h"
#include "base/worker_pool.h"

namespace ingle::sql {
namespace {

constexpr int kBusyTimeoutMs = 10'000;

int bind(sqlite3_stmt* statement, int index, const Parameter& parameter) {
  if (const auto* integer = std::get_if<int64_t>(&parameter)) return sqlite3_bind_int64(statement, index, *integer);
  const auto* bytes = std::get_if<std::string_view>(&parameter);
  if (bytes == nullptr) return sqlite3_bind_null(statement, index);
  // A null pointer would bind NULL, not an empty blob.
  return sqlite3_bind_blob64(statement, index, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
}

// SQLite would read a name that starts with "file:" as a URI.
std::string literal_path(const std::string& path) { return path.starts_with("file:") ? "./" + path : path; }

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool is_null(int column) const override { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
  int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

using Open = std::function<Result<std::unique_ptr<SqliteConnection>>()>;

class SqliteDatabase : public Database {
 public:
  SqliteDatabase(Open open, Nanos longest_idle) : open_(std::move(open)), longest_idle_(longest_idle) {}

  Dialect dialect() const override { return Dialect::kSqlite; }

  Result<Lent> read() override {
    INGLE_ASSIGN(Lent connection, lend(readers_));
    INGLE_TRY(connection->run("BEGIN", {}));
    INGLE_TRY(connection->run("PRAGMA user_version", {}));  // SQLite takes its snapshot at the first read.
    return connection;
  }

  Result<Lent> write() override {
    INGLE_ASSIGN(Lent connection, lend(writers_));
    INGLE_TRY(connection->run("BEGIN IMMEDIATE", {}));
    return connection;
  }

  Result<Lent> connect() override { return lend(readers_); }

 private:
  struct Resting {
    std::unique_ptr<SqliteConnection> connection;
    Nanos since = 0;  // By steady_now().
  };
  using Idle = std::vector<Resting>;  // The last is lent first, so those that only a burst needed grow old.

  Result<Lent> lend(Idle& idle) {
    INGLE_ASSIGN(std::unique_ptr<SqliteConnection> connection, take(idle));
    return Lent(connection.release(), [this, &idle](Connection* used) {
      give_back(std::unique_ptr<SqliteConnection>(static_cast<SqliteConnection*>(used)), idle);
    });
  }

  Result<std::unique_ptr<SqliteConnection>> take(Idle& idle) {
    std::unique_lock lock(mutex_);
    if (idle.empty()) {
      lock.unlock();
      return open_();
    }
    std::unique_ptr<SqliteConnection> connection = std::move(idle.back().connection);
    idle.pop_back();
    return connection;
  }

  void give_back(std::unique_ptr<SqliteConnection> connection, Idle& idle) {
    if (connection->in_transaction() && !connection->run("ROLLBACK", {})) return;
    const std::lock_guard lock(mutex_);
    const Nanos now = steady_now();
    std::erase_if(idle, [&](const Resting& other) { return now - other.since >= longest_idle_; });
    if (idle.size() < most_idle_) idle.push_back({std::move(connection), now});
  }

  Open open_;
  const Nanos longest_idle_;
  const size_t most_idle_ = core_count() + 4;  // More are in use only in a burst, and each holds files and pages.
  std::mutex mutex_;                           // Guards the next two.
  Idle readers_;
  Idle writers_;  // Apart, since a connection drops its page cache whenever another one has written.
};

}  // namespace

std::shared_ptr<Database> sqlite_database(Open open, Nanos longest_idle) {
  return std::make_shared<SqliteDatabase>(std::move(open), longest_idle);
}

Result<std::unique_ptr<SqliteConnection>> SqliteConnection::open(const std::string& path, bool may_write) {
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection(path));
  const int flags =
      (may_write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX;
  const int code = sqlite3_open_v2(literal_path(path).c_str(), &connection->database_, flags, nullptr);
  if (code != SQLITE_OK) return connection->failure(code);
  // SQLite falls back to reading where it may not write, and would fail only at the first upload.
  if (may_write && sqlite3_db_readonly(connection->database_, "main") == 1) {
    return fail(Fault::kUnavailable, fmt::format("cannot write {}: the file is read-only", path));
  }
  sqlite3_busy_timeout(connection->database_, kBusyTimeoutMs);
  return connection;
}

// An immutable file is read without its log. One that a killed server left has its last commits there, and the
// exclusive mode keeps the log's index in memory.
Result<std::unique_ptr<SqliteConnection>> SqliteConnection::open_untouched(const std::string& path) {
  std::unique_ptr<SqliteConnection> connection(new SqliteConnection(path));
  std::string uri = "file:";
  for (const char byte : path) uri += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  uri += file_size(path + "-wal").value_or(0) == 0 ? "?immutable=1" : "?vfs=unix-none";
  const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  const int code = sqlite3_open_v2(uri.c_str(), &connection->database_, flags, nullptr);
  if (code != SQLITE_OK) return connection->failure(code);
  sqlite3_db_config(connection->database_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  INGLE_TRY(connection->script("PRAGMA locking_mode = EXCLUSIVE"));
  return connection;
}

SqliteConnection::~SqliteConnection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(database_);
}

Status SqliteConnection::script(const char* sql) {
  const int code = sqlite3_exec(database_, sql, nullptr, nullptr, nullptr);
  if (code != SQLITE_OK) return failure(code);
  return {};
}

Status SqliteConnection::run(const char* sql, Parameters parameters, const Visitor& visit) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    const int code = sqlite3_prepare_v3(database_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
    if (code != SQLITE_OK) return failure(code);
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset(statement, sqlite3_reset);
  return step_all(statement, parameters, visit);
}

bool SqliteConnection::in_transaction() const { return sqlite3_get_autocommit(database_) == 0; }

int64_t SqliteConnection::changed_rows() const { return sqlite3_changes(database_); }

Status SqliteConnection::copy_to(const std::string& path) {
  return run("VACUUM INTO CAST(? AS TEXT)", {literal_path(path)});
}

Status SqliteConnection::step_all(sqlite3_stmt* statement, Parameters parameters, const Visitor& visit) {
  int index = 0;
  for (const Parameter& parameter : parameters) {
    const int code = bind(statement, ++index, parameter);
    if (code != SQLITE_OK) return failure(code);
  }
  int code = sqlite3_step(statement);
  for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
    if (visit) INGLE_TRY(visit(SqliteRow(statement)));
  }
  if (code != SQLITE_DONE) return failure(code);
  return {};
}

Failure SqliteConnection::failure(int code) const {
  const bool lasting = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
  const char* reason = database_ != nullptr ? sqlite3_errmsg(database_) : sqlite3_errstr(code);
  return fail(lasting ? Fault::kInternal : Fault::kUnavailable, fmt::format("cannot use {}: {}", path_, reason));
}

}  // namespace ingle::sql
