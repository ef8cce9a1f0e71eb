#include "store/sqlite/connection.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ingle::sqlite {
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

}  // namespace

int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::optional<int64_t> Row::integer_or_null(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return {};
  return integer(column);
}

std::string_view Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

Result<std::unique_ptr<Connection>> Connection::open(const std::string& path, bool may_write) {
  std::unique_ptr<Connection> connection(new Connection(path));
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

Connection::~Connection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(database_);
}

Status Connection::script(const char* sql) {
  const int code = sqlite3_exec(database_, sql, nullptr, nullptr, nullptr);
  if (code != SQLITE_OK) return failure(code);
  return {};
}

Status Connection::run(const char* sql, Parameters parameters, const std::function<Status(const Row&)>& visit) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    const int code = sqlite3_prepare_v3(database_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
    if (code != SQLITE_OK) return failure(code);
  }
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset(statement, sqlite3_reset);
  return step_all(statement, parameters, visit);
}

Result<std::optional<int64_t>> Connection::integer(const char* sql, Parameters parameters) {
  std::optional<int64_t> value;
  INGLE_TRY(run(sql, parameters, [&](const Row& row) {
    if (!value) value = row.integer(0);
    return Status();
  }));
  return value;
}

bool Connection::in_transaction() const { return sqlite3_get_autocommit(database_) == 0; }

int64_t Connection::changed_rows() const { return sqlite3_changes(database_); }

Status Connection::copy_to(const std::string& path) { return run("VACUUM INTO CAST(? AS TEXT)", {literal_path(path)}); }

Status Connection::step_all(sqlite3_stmt* statement, Parameters parameters,
                            const std::function<Status(const Row&)>& visit) {
  int index = 0;
  for (const Parameter& parameter : parameters) {
    const int code = bind(statement, ++index, parameter);
    if (code != SQLITE_OK) return failure(code);
  }
  int code = sqlite3_step(statement);
  for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
    if (visit) INGLE_TRY(visit(Row(statement)));
  }
  if (code != SQLITE_DONE) return failure(code);
  return {};
}

Failure Connection::failure(int code) const {
  const bool lasting = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
  const char* reason = database_ != nullptr ? sqlite3_errmsg(database_) : sqlite3_errstr(code);
  return fail(lasting ? Fault::kInternal : Fault::kUnavailable, fmt::format("cannot use {}: {}", path_, reason));
}

}  // namespace ingle::sqlite
