#pragma once

#include <functional>
#include <memory>

#include "sql/connection.h"

namespace ingle::sql {

// A connection of a pool. Its deleter undoes what was not committed, and hands it back.
using Lent = std::unique_ptr<Connection, std::function<void(Connection*)>>;

// A pool of connections. Thread-safe. It must outlive what it lends.
class Database {
 public:
  virtual ~Database() = default;

  virtual Dialect dialect() const = 0;

  // A transaction that changes nothing, and sees exactly what was committed before this call.
  virtual Result<Lent> read() = 0;

  // A transaction that counts once it is committed. SQLite has one at a time. PostgreSQL has many, each statement sees
  // what was committed before that statement, and only Connection::lock() keeps what was read from changing. There a
  // transaction that falls silent for seconds is ended, so that a paused node cannot block the others.
  virtual Result<Lent> write() = 0;

  // No transaction: each statement counts on its own.
  virtual Result<Lent> connect() = 0;
};

}  // namespace ingle::sql
