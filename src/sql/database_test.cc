// What both drivers promise.
#include <random>
#include <thread>

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "base/worker_pool.h"
#include "sql/sqlite.h"
#include "sql/testing/postgres.h"

namespace ingle::sql {
namespace {

using testing::fails_with;
using testing::must;

constexpr const char* kAdd = "INSERT INTO things VALUES (?, ?)";

class DatabaseTest : public ::testing::TestWithParam<Dialect> {
 protected:
  void SetUp() override {
    if (GetParam() == Dialect::kSqlite) {
      database_ = sqlite_database([path = folder_ / "test.db"] { return SqliteConnection::open(path); });
      must(connect()->script("PRAGMA journal_mode = WAL; CREATE TABLE things (id INTEGER PRIMARY KEY, name BLOB)"));
      return;
    }
    if (!testing::TestPostgres::is_configured()) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
    database_ = postgres_.emplace().open();
    must(connect()->script("CREATE TABLE things (id bigint PRIMARY KEY, name bytea)"));
  }

  Lent connect() { return must(database_->connect()); }
  Lent read() { return must(database_->read()); }
  Lent write() { return must(database_->write()); }

  static int64_t count(const Lent& db) { return *must(db->integer("SELECT count(*) FROM things")); }

  void fill(int64_t rows) {
    const Lent db = write();
    for (int64_t id = 0; id < rows; ++id) must(db->queue(kAdd, {id, std::to_string(id)}));
    must(db->commit());
  }

 private:
  testing::TemporaryFolder folder_;
  std::optional<testing::TestPostgres> postgres_;
  std::shared_ptr<Database> database_;
};

TEST_P(DatabaseTest, AnyIntegersAndBytesComeBackInTheirOrder) {
  std::mt19937_64 random(1);
  std::map<std::string, int64_t> sent = {
      {"", INT64_MIN}, {std::string(1, '\0'), INT64_MAX}, {"\\x41'?", -1}, {std::string(6'000'000, '\xff'), 0}};
  while (sent.size() < 200) {
    std::string name(random() % 40, '\0');
    for (char& byte : name) byte = static_cast<char>(random());
    sent.emplace(name, random());
  }
  const Lent db = write();
  for (const auto& [name, id] : sent) must(db->queue(kAdd, {id, name}));
  auto next = sent.begin();
  must(db->run("SELECT name, id FROM things ORDER BY name", {}, [&](const Row& row) {
    EXPECT_TRUE(!row.is_null(0) && row.bytes(0) == next->first);
    EXPECT_EQ(row.integer(1), next++->second);
    return Status();
  }));
  EXPECT_EQ(next, sent.end());
}

TEST_P(DatabaseTest, ParametersMayBeNullUnusedOrUsedTwice) {
  const Lent db = connect();
  constexpr const char* kPick = "SELECT coalesce(?4, ?1 + ?1) + length('?') -- Is it?\n + ? WHERE ?2 IS NULL";
  EXPECT_EQ(must(db->integer(kPick, {int64_t{3}, std::nullopt, "unused", std::nullopt, int64_t{10}})), 17);
  EXPECT_EQ(must(db->integer(kPick, {int64_t{3}, std::nullopt, "unused", int64_t{100}, int64_t{10}})), 111);
  EXPECT_EQ(must(db->integer(kPick, {int64_t{3}, "bytes", "unused", int64_t{100}, int64_t{10}})), std::nullopt);
}

TEST_P(DatabaseTest, SumsTruthValuesAndListsAreIntegers) {
  const Lent db = connect();
  for (const int64_t value : {int64_t{0}, int64_t{-7}, int64_t{100'000'000}, int64_t{-120'003'000}, INT64_MAX})
    EXPECT_EQ(must(db->integer("SELECT sum(?)", {value})), value);
  EXPECT_EQ(must(db->integer("SELECT 2 > 1")), 1);
  EXPECT_EQ(must(db->integer("SELECT -2")), -2);
  fill(5);
  const char* sum =
      db->by_dialect("SELECT sum(id) FROM things WHERE id IN (SELECT value FROM json_each(CAST(? AS TEXT)))",
                     "SELECT sum(id) FROM things WHERE id = ANY(integer_list(?))");
  EXPECT_EQ(must(db->integer(sum, {integer_list(std::vector<int64_t>{4, INT64_MIN, 1})})), 5);
  EXPECT_EQ(must(db->integer(sum, {integer_list({})})), 0);
}

TEST_P(DatabaseTest, OnlyACommitCountsAndAReaderKeepsItsSnapshot) {
  must(write()->run(kAdd, {int64_t{7}, "undone"}));
  must(write()->queue(kAdd, {int64_t{8}, "never sent"}));
  const Lent before = read();
  fill(3);
  EXPECT_EQ(count(before), 0);
  EXPECT_EQ(count(read()), 3);
  const Lent db = connect();
  must(db->run("DELETE FROM things WHERE id > 0", {}));
  EXPECT_EQ(db->changed_rows(), 2);
}

TEST_P(DatabaseTest, AVisitorMayRunStatementsOrGiveUp) {
  fill(3000);
  const Lent db = read();
  int64_t rows = 0;
  must(db->run("SELECT id, name FROM things ORDER BY id", {}, [&](const Row& row) {
    EXPECT_TRUE(rows % 1000 != 500 || count(db) == 3000);
    EXPECT_EQ(row.bytes(1), std::to_string(rows++));
    return Status();
  }));
  EXPECT_EQ(rows, 3000);
  const auto give_up = [&](const Row& /*row*/) -> Status { return ++rows, fail(Fault::kUsage, "enough"); };
  EXPECT_TRUE(fails_with(db->run("SELECT id FROM things", {}, give_up), "enough"));
  EXPECT_EQ(rows, 3001);
  EXPECT_EQ(count(db), 3000);
}

TEST_P(DatabaseTest, AQueuedFailureUndoesAllAndSpoilsNoLaterStatement) {
  fill(1);
  const auto change = [&](int64_t id, const Visitor& check) -> Status {
    const Lent db = write();
    INGLE_TRY(db->queue(kAdd, {id, "new"}));
    INGLE_TRY(db->queue("DELETE FROM things WHERE id = 0 RETURNING id", {}, check));
    return db->commit();
  };
  EXPECT_EQ(change(0, {}).error().fault, Fault::kUnavailable);
  EXPECT_TRUE(fails_with(change(1, [](const Row&) -> Status { return fail(Fault::kUsage, "no"); }), "no"));
  EXPECT_EQ(must(read()->integer("SELECT sum(id) + count(*) FROM things")), 1);
  must(change(5, {}));
  EXPECT_EQ(must(read()->integer("SELECT sum(id) + count(*) FROM things")), 6);
  EXPECT_EQ(connect()->run("SELECT * FROM nothing_at_all", {}).error().fault, Fault::kInternal);
}

TEST_P(DatabaseTest, ALockKeepsWhatWasReadFromChanging) {
  const auto count_up = [&] {
    for (int i = 0; i < 15; ++i) {
      const Lent db = write();
      must(db->lock({"things"}));
      EXPECT_TRUE(db->run(kAdd, {count(db), ""}) && db->commit());
    }
  };
  std::thread other(count_up);
  count_up();
  other.join();
  EXPECT_EQ(count(read()), 30);
}

TEST(Sqlite, KeepsOnlySomeOfTheConnectionsOfABurst) {
  const testing::TemporaryFolder folder;
  size_t opened = 0;
  const auto database = sqlite_database([&] {
    ++opened;
    return SqliteConnection::open(folder / "test.db");
  });
  const auto opens_for = [&](size_t at_once) {
    opened = 0;
    std::vector<Lent> lent(at_once);
    for (Lent& connection : lent) connection = must(database->connect());
    return opened;
  };
  const size_t burst = core_count() + 20;
  EXPECT_EQ(opens_for(burst), burst);
  EXPECT_EQ(opens_for(core_count()), 0U);
  EXPECT_EQ(opens_for(burst), 16U);
}

TEST(Sqlite, ClosesConnectionsThatHaveLongBeenIdle) {
  const testing::TemporaryFolder folder;
  size_t opened = 0;
  const auto open = [&] {
    ++opened;
    return SqliteConnection::open(folder / "test.db");
  };
  const auto database = sqlite_database(open, 0);
  for (int round = 0; round < 2; ++round) {
    std::vector<Lent> lent(3);
    for (Lent& connection : lent) connection = must(database->connect());
  }
  EXPECT_EQ(opened, 3U + 2U);  // The last to come back always stays.
}

INSTANTIATE_TEST_SUITE_P(Drivers, DatabaseTest, ::testing::Values(Dialect::kSqlite, Dialect::kPostgres),
                         [](const auto& test) { return test.param == Dialect::kSqlite ? "Sqlite" : "Postgres"; });

}  // namespace
}  // namespace ingle::sql
