// One way to talk to SQLite and to PostgreSQL, so that a catalog is written once. Parameters are ? or ?N in both.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/result.h"

namespace ingle::sql {

enum class Dialect { kSqlite, kPostgres };

// An integer (bigint), bytes (a blob or bytea and never text, since names may be any bytes), or null.
using Parameter = std::variant<int64_t, std::string_view, std::nullopt_t>;
using Parameters = std::initializer_list<Parameter>;

// The current row of a result. Bytes last until the visitor returns. Null reads as 0, or as no bytes.
class Row {
 public:
  virtual bool is_null(int column) const = 0;
  virtual int64_t integer(int column) const = 0;  // Also of a truth value or a sum.
  virtual std::string_view bytes(int column) const = 0;

  std::optional<int64_t> integer_or_null(int column) const {
    return is_null(column) ? std::nullopt : std::optional(integer(column));
  }

 protected:
  ~Row() = default;
};

using Visitor = std::function<Status(const Row&)>;

// For one thread at a time. A failure is kUnavailable if the same call may work later. Once the database has refused a
// statement, give up the transaction: PostgreSQL takes no more of it.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  virtual Dialect dialect() const = 0;

  // For a statement that cannot be written the same for both.
  const char* by_dialect(const char* for_sqlite, const char* for_postgres) const {
    return dialect() == Dialect::kSqlite ? for_sqlite : for_postgres;
  }

  // Runs any number of statements that take no parameters.
  virtual Status script(const char* sql) = 0;

  // `sql` is one statement and a string literal: it is prepared once, and found again by its address. Rows are visited
  // as they arrive, so a result may be of any size. A visitor may run other statements, but not the same one.
  virtual Status run(const char* sql, Parameters parameters, const Visitor& visit = {}) = 0;

  // Like run(), but to save a round trip it may be put off until the next run(), wait() or commit(), which then reports
  // its failure. The order is kept, and parameters and visitor are copied. Use it inside a transaction.
  virtual Status queue(const char* sql, Parameters parameters, const Visitor& visit = {}) = 0;
  virtual Status wait() = 0;

  // The first column of the first row, if there is one.
  Result<std::optional<int64_t>> integer(const char* sql, Parameters parameters = {});

  // The rows that the last run() changed.
  virtual int64_t changed_rows() const = 0;

  // Keeps out the writers that ask for the same name until this transaction ends. The statements after it see all that
  // earlier holders committed. Take several in sorted order. It may be put off, as by queue().
  virtual Status lock(std::initializer_list<std::string_view> name) = 0;

  // On success the transaction is on disk. After a failure of the connection it may or may not be.
  virtual Status commit() = 0;

  // Differs between two connections if the database may have lost commits between them, as in a failover or a restore.
  // What was read in one era, ids included, says nothing of another.
  virtual uint64_t era() const = 0;

  // How messages name the database. It holds no secret.
  virtual const std::string& place() const = 0;
};

// A list of integers as one parameter, "[1,2,3]". SQLite reads it with json_each(CAST(? AS TEXT)), and PostgreSQL with
// integer_list(?), which gives an array.
std::string integer_list(std::span<const int64_t> integers);

}  // namespace ingle::sql
