// A thin layer over SQLite: prepared statements are kept, and failures name the file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/result.h"

struct sqlite3;
struct sqlite3_stmt;

namespace ingle::sqlite {

// A parameter: an integer, bytes (always bound as a blob, since names may be any bytes), or null.
using Parameter = std::variant<int64_t, std::string_view, std::nullopt_t>;
using Parameters = std::initializer_list<Parameter>;

// The current row of a result. Bytes last until the visitor returns.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t integer(int column) const;
  std::optional<int64_t> integer_or_null(int column) const;
  std::string_view bytes(int column) const;

 private:
  sqlite3_stmt* statement_;
};

// For one thread at a time.
class Connection {
 public:
  static Result<std::unique_ptr<Connection>> open(const std::string& path, bool may_write = true);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Runs any number of statements that take no parameters.
  Status script(const char* sql);

  // `sql` is one statement and a string literal: it is prepared once, and found again by its address.
  // A visitor may run other statements, but not the same one.
  Status run(const char* sql, Parameters parameters, const std::function<Status(const Row&)>& visit = {});

  // The first column of the first row, if there is one.
  Result<std::optional<int64_t>> integer(const char* sql, Parameters parameters = {});

  bool in_transaction() const;

  // The rows that the last statement changed.
  int64_t changed_rows() const;

  // Writes a consistent copy of the database, without its free pages, to a new file.
  Status copy_to(const std::string& path);

  const std::string& path() const { return path_; }

 private:
  explicit Connection(std::string path) : path_(std::move(path)) {}
  Status step_all(sqlite3_stmt* statement, Parameters parameters, const std::function<Status(const Row&)>& visit);
  Failure failure(int code) const;

  std::string path_;
  sqlite3* database_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace ingle::sqlite
