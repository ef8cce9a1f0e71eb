#include "store/sqlite/catalog.h"

#include <mutex>

#include "store/records.h"
#include "store/sqlite/folder.h"

namespace ingle {
namespace {

using sqlite::Connection;
using sqlite::Row;

template <class Id>
int64_t number(Id id) {
  return static_cast<int64_t>(id);
}

// Idle connections, kept for their prepared statements and page caches.
class ConnectionPool {
 public:
  explicit ConnectionPool(std::string folder) : folder_(std::move(folder)) {}

  // Ends the transaction, if it is still open, and hands the connection back.
  struct GiveBack {
    ConnectionPool* pool;

    void operator()(Connection* used) const {
      std::unique_ptr<Connection> connection(used);
      if (connection->in_transaction() && !connection->run("ROLLBACK", {})) return;
      const std::lock_guard lock(pool->mutex_);
      pool->idle_.push_back(std::move(connection));
    }
  };
  using Transaction = std::unique_ptr<Connection, GiveBack>;

  Result<Transaction> begin(const char* sql) {
    INGLE_ASSIGN(std::unique_ptr<Connection> connection, take());
    INGLE_TRY(connection->run(sql, {}));
    return Transaction(connection.release(), {this});
  }

 private:
  Result<std::unique_ptr<Connection>> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return sqlite::open_head(folder_);
    }
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  std::string folder_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

// What readers and writers have in common.
template <class Interface>
class InTransaction : public Interface {
 public:
  explicit InTransaction(ConnectionPool::Transaction transaction) : transaction_(std::move(transaction)) {}

  Status read_segments(TreeId tree, uint64_t first, const std::function<Status(std::string_view)>& visit) override {
    int64_t expected = number(first);
    return db().run("SELECT number, content FROM segments WHERE tree = ? AND number >= ? ORDER BY number",
                    {number(tree), expected}, [&](const Row& row) -> Status {
                      if (row.integer(0) != expected++) return damaged("tree " + std::to_string(number(tree)));
                      return visit(row.bytes(1));
                    });
  }

 protected:
  Connection& db() { return *transaction_; }

 private:
  ConnectionPool::Transaction transaction_;
};

class Reader : public InTransaction<CatalogReader> {
 public:
  using InTransaction::InTransaction;

  Result<std::vector<SeriesRow>> list_series(std::string_view tenant, std::string_view service,
                                             TimeRange range) override {
    constexpr const char* kOfTenant = R"(
        SELECT id, description FROM series WHERE tenant = ?1
        AND EXISTS (SELECT 1 FROM profiles WHERE series = series.id AND start_ns >= ?3 AND start_ns < ?4))";
    constexpr const char* kOfService = R"(
        SELECT id, description FROM series WHERE tenant = ?1 AND service = ?2
        AND EXISTS (SELECT 1 FROM profiles WHERE series = series.id AND start_ns >= ?3 AND start_ns < ?4))";
    std::vector<SeriesRow> rows;
    INGLE_TRY(db().run(service.empty() ? kOfTenant : kOfService, {tenant, service, range.from, range.to},
                       [&](const Row& row) {
                         rows.push_back({SeriesId{row.integer(0)}, std::string(row.bytes(1))});
                         return Status();
                       }));
    return rows;
  }

  Status scan(std::span<const SeriesId> series, TimeRange range, Parts parts,
              const std::function<Status(const ProfileRow&)>& visit) override {
    constexpr const char* kProfiles = R"(
        SELECT start_ns, duration_ns, interval_ns, body_hash, requests, line_tree, function_tree, totals,
               CASE WHEN ? THEN vector END
        FROM profiles WHERE series = ? AND start_ns >= ? AND start_ns < ? ORDER BY start_ns)";
    const int64_t with_vector = parts == Parts::kTotalsAndVector ? 1 : 0;
    for (const SeriesId id : series) {
      INGLE_TRY(db().run(kProfiles, {with_vector, number(id), range.from, range.to}, [&](const Row& row) {
        return visit({.series = id,
                      .timing = {row.integer(0), row.integer(1), row.integer(2)},
                      .body_hash = static_cast<uint64_t>(row.integer(3)),
                      .requests = row.integer_or_null(4),
                      .trees = {TreeId{row.integer(5)}, TreeId{row.integer(6)}},
                      .totals = row.bytes(7),
                      .vector = row.bytes(8)});
      }));
    }
    return {};
  }
};

// BEGIN IMMEDIATE locks the whole database, and with it every tree.
class Writer : public InTransaction<CatalogWriter> {
 public:
  using InTransaction::InTransaction;

  Result<TreePair> lock_trees(std::string_view tenant, std::string_view service) override {
    constexpr const char* kNewest = R"(
        SELECT id, function_tree FROM trees WHERE tenant = ? AND service = ? AND function_tree IS NOT NULL
        ORDER BY id DESC LIMIT 1)";
    std::optional<TreePair> newest;
    INGLE_TRY(db().run(kNewest, {tenant, service}, [&](const Row& row) {
      newest = {TreeId{row.integer(0)}, TreeId{row.integer(1)}};
      return Status();
    }));
    if (newest) return *newest;

    constexpr const char* kAdd = "INSERT INTO trees (tenant, service, function_tree) VALUES (?, ?, ?) RETURNING id";
    INGLE_ASSIGN(const auto functions, db().integer(kAdd, {tenant, service, std::nullopt}));
    INGLE_ASSIGN(const auto lines, db().integer(kAdd, {tenant, service, *functions}));
    return TreePair{TreeId{*lines}, TreeId{*functions}};
  }

  Status append_segment(TreeId tree, uint64_t position, std::string_view segment) override {
    return db().run("INSERT INTO segments VALUES (?, ?, ?)", {number(tree), number(position), segment});
  }

  Result<SeriesId> series(std::string_view tenant, std::string_view service, std::string_view description) override {
    constexpr const char* kFind = "SELECT id FROM series WHERE tenant = ? AND service = ? AND description = ?";
    constexpr const char* kAdd = "INSERT INTO series (tenant, service, description) VALUES (?, ?, ?) RETURNING id";
    INGLE_ASSIGN(auto id, db().integer(kFind, {tenant, service, description}));
    if (!id) {
      INGLE_ASSIGN(id, db().integer(kAdd, {tenant, service, description}));
    }
    return SeriesId{*id};
  }

  Result<bool> has_profile(SeriesId series, Nanos start, uint64_t body_hash) override {
    constexpr const char* kFind = "SELECT 1 FROM profiles WHERE series = ? AND start_ns = ? AND body_hash = ?";
    INGLE_ASSIGN(const auto found, db().integer(kFind, {number(series), start, number(body_hash)}));
    return found.has_value();
  }

  Status add_profile(const ProfileRow& row) override {
    const sqlite::Parameter requests = row.requests ? sqlite::Parameter(*row.requests) : std::nullopt;
    return db().run(
        "INSERT INTO profiles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {number(row.series), row.timing.start, row.timing.duration, row.timing.interval, number(row.body_hash),
         requests, number(row.trees.lines), number(row.trees.functions), row.totals, row.vector});
  }

  Status commit() override { return db().run("COMMIT", {}); }
};

class SqliteCatalog : public Catalog {
 public:
  SqliteCatalog(const std::string& folder, Descriptor lock)
      : lock_(std::move(lock)), readers_(folder), writers_(folder) {}

  Result<std::unique_ptr<CatalogReader>> read() override {
    INGLE_ASSIGN(auto transaction, readers_.begin("BEGIN"));
    INGLE_TRY(transaction->run("PRAGMA user_version", {}));  // SQLite takes its snapshot at the first read.
    return std::make_unique<Reader>(std::move(transaction));
  }

  Result<std::unique_ptr<CatalogWriter>> write() override {
    INGLE_ASSIGN(auto transaction, writers_.begin("BEGIN IMMEDIATE"));
    return std::make_unique<Writer>(std::move(transaction));
  }

 private:
  Descriptor lock_;
  ConnectionPool readers_;
  ConnectionPool writers_;  // Apart, since a connection drops its page cache whenever another one has written.
};

}  // namespace

Result<std::unique_ptr<Catalog>> open_sqlite_catalog(const std::string& folder) {
  INGLE_ASSIGN(Descriptor lock, sqlite::claim_folder(folder));
  auto catalog = std::make_unique<SqliteCatalog>(folder, std::move(lock));
  INGLE_TRY(catalog->write());  // Makes the tables, and shows a damaged or unwritable file now.
  return catalog;
}

}  // namespace ingle
