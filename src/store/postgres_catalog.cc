#include "store/postgres_catalog.h"

#include <algorithm>
#include <mutex>

#include "store/sql_transaction.h"

namespace ingle {
namespace {

constexpr Nanos kShortestTimeBetweenSizes = 10 * kSecond;

// The bytes of the rows, and not of the tables' files. Those keep the room of dead rows, so dropping profiles would not
// make them smaller, and a retention by size would go on dropping.
constexpr const char* kLiveBytes = R"(
  SELECT (SELECT coalesce(sum(64 + length(content)), 0) FROM segments)
       + (SELECT coalesce(sum(64 + length(content)), 0) FROM archive)
       + (SELECT coalesce(sum(128 + length(series) + length(totals) + length(vector)), 0) FROM head))";

class PostgresCatalog : public Catalog {
 public:
  explicit PostgresCatalog(std::shared_ptr<sql::Database> database) : database_(std::move(database)) {}

  Result<std::unique_ptr<CatalogReader>> read() override { return read_catalog(*database_); }
  Result<std::unique_ptr<CatalogWriter>> write() override { return write_catalog(*database_); }

  // PostgreSQL's autovacuum frees the room.
  Status shrink() override {
    const std::lock_guard lock(mutex_);
    next_measurement_ = 0;
    return {};
  }

  // It reads every row, so it takes a hundredth of the time at most.
  uint64_t disk_bytes() override {
    const std::lock_guard lock(mutex_);
    const Nanos started = steady_now();
    if (started < next_measurement_) return bytes_;
    const Result<uint64_t> bytes = measure();
    if (!bytes) return 0;
    next_measurement_ = started + std::max(kShortestTimeBetweenSizes, 100 * (steady_now() - started));
    return bytes_ = *bytes;
  }

 private:
  Result<uint64_t> measure() {
    INGLE_ASSIGN(const sql::Lent connection, database_->connect());
    INGLE_ASSIGN(const auto bytes, connection->integer(kLiveBytes));
    return bytes.value_or(0);
  }

  std::shared_ptr<sql::Database> database_;
  std::mutex mutex_;  // Guards the next two.
  uint64_t bytes_ = 0;
  Nanos next_measurement_ = 0;
};

}  // namespace

std::unique_ptr<Catalog> postgres_catalog(std::shared_ptr<sql::Database> database) {
  return std::make_unique<PostgresCatalog>(std::move(database));
}

}  // namespace ingle
