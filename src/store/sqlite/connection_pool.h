#pragma once

#include <mutex>
#include <vector>

#include "store/sqlite/folder.h"
#include "store/sqlite/transaction.h"

namespace ingle::sqlite {

// Idle connections, kept for their prepared statements and page caches.
class ConnectionPool {
 public:
  ConnectionPool(std::string folder, bool may_write) : folder_(std::move(folder)), may_write_(may_write) {}

  Result<Lent> begin(const char* sql) {
    INGLE_ASSIGN(std::unique_ptr<Connection> connection, take());
    INGLE_TRY(connection->run(sql, {}));
    return Lent(connection.release(), [this](Connection* used) { give_back(std::unique_ptr<Connection>(used)); });
  }

 private:
  // Ends the transaction, if it is still open.
  void give_back(std::unique_ptr<Connection> connection) {
    if (connection->in_transaction() && !connection->run("ROLLBACK", {})) return;
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  Result<std::unique_ptr<Connection>> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return open_head(folder_, may_write_);
    }
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  std::string folder_;
  bool may_write_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace ingle::sqlite
