#include "store/s3/shared_binaries.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "store/s3/object_shelf.h"

namespace ingle::s3 {
namespace {

constexpr size_t kMostDigits = 40;

Result<std::vector<StoredBinary>> read_list(sql::Connection& connection) {
  std::vector<StoredBinary> binaries;
  const auto add = [&](const sql::Row& row) {
    const auto text = [&](int column) { return std::string(row.bytes(column)); };
    const auto number = [&](int column) { return static_cast<uint64_t>(row.integer(column)); };
    binaries.push_back(
        {text(0), text(1), text(2), text(3), text(4), number(5), number(6), row.integer(7), number(8), text(9)});
    return Status();
  };
  INGLE_TRY(connection.run(
      "SELECT key, tenant, build_id, name, machine, bytes, checksum, uploaded_ns, contents, file FROM binaries "
      "ORDER BY uploaded_ns, file",
      {}, add));
  return binaries;
}

// It also keeps other changes of the list out until the transaction ends. Editions are random, so that none comes
// again after a restore.
Status begin_change(sql::Connection& transaction) {
  const std::string edition = random_name();
  return transaction.run("UPDATE bucket SET binaries_edition = ?", {edition});
}

class SharedBinaries : public BinaryShelf {
 public:
  explicit SharedBinaries(std::shared_ptr<Objects> objects)
      : BinaryShelf(object_shelf(objects, kBinariesFolder)), objects_(std::move(objects)) {}

  Status refresh() override {
    INGLE_ASSIGN(const sql::Lent connection, database().connect());
    std::string edition;
    INGLE_TRY(connection->run("SELECT binaries_edition FROM bucket", {}, [&](const sql::Row& row) {
      edition = row.bytes(0);
      return Status();
    }));
    // The list is read after its edition, and by one thread at a time, so it is never older than what is noted.
    const std::lock_guard lock(refreshing_);
    if (edition == edition_) return {};
    INGLE_ASSIGN(const std::vector<StoredBinary> binaries, read_list(*connection));
    set_list(binaries);
    edition_ = edition;
    return {};
  }

  Result<StoredBinary> add(StoredBinary binary, std::string_view bytes) override {
    INGLE_TRY(refresh());
    if (std::optional<StoredBinary> known = covering(binary)) return *known;
    binary.bytes = bytes.size();
    binary.checksum = fingerprint(bytes);
    binary.file = fmt::format("{}-{}.elf", binary.key.substr(0, kMostDigits), random_name());
    INGLE_TRY(write(binary.file, bytes));
    INGLE_TRY(list_unless_covered(binary));
    INGLE_TRY(refresh());
    return covering(binary).value_or(binary);
  }

  Result<size_t> remove(std::string_view tenant, const std::string& key) override {
    INGLE_ASSIGN(const sql::Lent transaction, database().write());
    INGLE_TRY(begin_change(*transaction));
    INGLE_TRY(transaction->run("DELETE FROM binaries WHERE tenant = ? AND key = ?", {tenant, key}));
    const auto count = static_cast<size_t>(transaction->changed_rows());
    if (count > 0) INGLE_TRY(transaction->commit());
    return count;
  }

 private:
  sql::Database& database() { return objects_->ledger().database(); }

  // Another node may have taken the same build meanwhile. The sweeper then deletes this copy.
  Status list_unless_covered(const StoredBinary& binary) {
    INGLE_ASSIGN(const sql::Lent transaction, database().write());
    INGLE_TRY(begin_change(*transaction));
    INGLE_TRY(transaction->run(
        "INSERT INTO binaries (key, tenant, build_id, name, machine, bytes, checksum, uploaded_ns, contents, file) "
        "SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 "
        "WHERE NOT EXISTS (SELECT FROM binaries WHERE key = ?1 AND tenant = ?2 AND contents & ?9 = ?9)",
        {binary.key, binary.tenant, binary.build_id, binary.name, binary.machine, static_cast<int64_t>(binary.bytes),
         static_cast<int64_t>(binary.checksum), binary.uploaded, static_cast<int64_t>(binary.contents), binary.file}));
    return transaction->commit();
  }

  std::shared_ptr<Objects> objects_;
  std::mutex refreshing_;  // Guards the next.
  std::string edition_;    // Of the list in memory. An empty list starts with the empty one.
};

}  // namespace

std::unique_ptr<BinaryShelf> shared_binaries(std::shared_ptr<Objects> objects) {
  return std::make_unique<SharedBinaries>(std::move(objects));
}

}  // namespace ingle::s3
