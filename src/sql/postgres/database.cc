#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "sql/postgres/connection.h"
#include "sql/postgres/migrations.h"

namespace ingle::sql {
namespace {

constexpr size_t kKeptFromReaders = 4;

// A reader blocks nobody, and may compute for long. It does keep dead rows from being cleared away.
constexpr const char* kLetReaderBeSilent = "SET LOCAL idle_in_transaction_session_timeout = '30min'";

class PostgresDatabase : public Database {
 public:
  explicit PostgresDatabase(PostgresSettings settings) : settings_(std::move(settings)) {}

  Status start() {
    INGLE_ASSIGN(Owned connection, PostgresConnection::open(settings_));
    INGLE_TRY(migrate(*connection, migrations(), settings_.migrate));
    INGLE_TRY(queue_version_check(*connection, settings_.is_filling));
    INGLE_TRY(connection->wait());
    if (connection->reset()) idle_.push_back(std::move(connection));
    return {};
  }

  Dialect dialect() const override { return Dialect::kPostgres; }

  // The check is the first read, which takes the snapshot.
  Result<Lent> read() override {
    INGLE_ASSIGN(Lent connection, lend(std::this_thread::get_id()));
    INGLE_TRY(connection->queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", {}));
    INGLE_TRY(connection->queue(kLetReaderBeSilent, {}));
    INGLE_TRY(queue_version_check(static_cast<PostgresConnection&>(*connection), settings_.is_filling));
    INGLE_TRY(connection->wait());
    return connection;
  }

  Result<Lent> write() override {
    INGLE_ASSIGN(Lent connection, lend(std::nullopt));
    INGLE_TRY(connection->queue("BEGIN", {}));
    INGLE_TRY(queue_version_check(static_cast<PostgresConnection&>(*connection), settings_.is_filling));
    return connection;
  }

  Result<Lent> connect() override { return lend(std::nullopt); }

 private:
  using Owned = std::unique_ptr<PostgresConnection>;
  using Reader = std::optional<std::thread::id>;

  Result<Lent> lend(Reader reader) {
    INGLE_TRY(take_place(reader));
    Result<Owned> connection = take_connection();
    if (!connection) {
      give_back(nullptr, reader);
      return Failure(connection.error());
    }
    return Lent(connection->release(), [this, reader](Connection* used) {
      Owned owned(static_cast<PostgresConnection*>(used));
      const bool is_sound = owned->reset();
      if (!is_sound) drop_idle();
      give_back(is_sound ? std::move(owned) : nullptr, reader);
    });
  }

  Status take_place(Reader reader) {
    const auto most = static_cast<size_t>(settings_.connections);
    const auto has_place = [&] {
      if (lent_ >= most || !reader) return lent_ < most;
      return readers_.size() < (most - kKeptFromReaders) / (readers_.contains(*reader) ? 1 : 2);
    };
    std::unique_lock lock(mutex_);
    if (!freed_.wait_for(lock, std::chrono::nanoseconds(settings_.timeout / 3), has_place))
      return fail(Fault::kUnavailable, "this node's connections to PostgreSQL are all in use");
    ++lent_;
    if (reader) readers_.insert(*reader);
    return {};
  }

  // While the server is away, one thread at a time waits to find out whether it is back.
  Result<Owned> take_connection() {
    std::unique_lock lock(mutex_);
    while (!idle_.empty()) {
      Owned connection = std::move(idle_.back());
      idle_.pop_back();
      if (connection->seems_alive()) return connection;
    }
    if (last_failure_ && connecting_ > 0) return Failure(*last_failure_);
    ++connecting_;
    lock.unlock();
    Result<Owned> connection = open();
    lock.lock();
    --connecting_;
    last_failure_ = connection ? std::nullopt : std::optional(connection.error());
    return connection;
  }

  Result<Owned> open() const {
    INGLE_ASSIGN(Owned connection, PostgresConnection::open(settings_));
    INGLE_TRY(queue_version_check(*connection, settings_.is_filling));
    INGLE_TRY(connection->wait());
    return connection;
  }

  // What broke one connection has likely broken the others, and each would cost a request its time limit.
  void drop_idle() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
  }

  void give_back(Owned connection, Reader reader) {
    const std::lock_guard lock(mutex_);
    if (connection) idle_.push_back(std::move(connection));
    if (reader) readers_.erase(readers_.find(*reader));
    --lent_;
    freed_.notify_all();
  }

  const PostgresSettings settings_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable freed_;
  std::vector<Owned> idle_;
  size_t lent_ = 0;
  std::multiset<std::thread::id> readers_;  // For each connection that is lent for reading, who asked for it.
  size_t connecting_ = 0;
  std::optional<Error> last_failure_;  // Of connecting.
};

}  // namespace

Result<std::shared_ptr<Database>> open_postgres(const PostgresSettings& settings) {
  if (settings.connections < PostgresSettings::kFewestConnections) {
    return fail(Fault::kUsage, fmt::format("a node needs {} connections to PostgreSQL at least",
                                           PostgresSettings::kFewestConnections));
  }
  auto database = std::make_shared<PostgresDatabase>(settings);
  INGLE_TRY(database->start());
  return database;
}

}  // namespace ingle::sql
