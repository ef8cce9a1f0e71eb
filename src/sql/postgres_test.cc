#include <thread>

#include "sql/postgres/connection.h"
#include "sql/postgres/migrations.h"
#include "sql/testing/blocking.h"

namespace ingle::sql {
namespace {

using testing::fails_with;
using testing::must;

constexpr const char* kMark = "INSERT INTO marks VALUES ('mark', ?1) ON CONFLICT (name) DO UPDATE SET value = ?1";
constexpr const char* kReadMark = "SELECT value FROM marks WHERE name = 'mark'";

// For what has a time limit so short that a busy machine may miss it.
template <class Work>
auto with_retries(Work work) {
  auto result = work();
  for (int tries = 0; !result && tries < 60; ++tries) result = work();
  return must(std::move(result));
}

Status mark(Database& database, int64_t value) {
  INGLE_ASSIGN(const Lent db, database.write());
  INGLE_TRY(db->queue(kMark, {value}));
  return db->commit();
}

class PostgresTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!testing::TestPostgres::is_configured()) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
    postgres_.emplace();
  }

  testing::TestPostgres& postgres() { return *postgres_; }

  std::shared_ptr<Database> open_impatient() {
    postgres_->open();
    return with_retries([&] {
      return open_postgres({postgres_->url(), PostgresSettings::kFewestConnections, kSecond});
    });
  }

 private:
  std::optional<testing::TestPostgres> postgres_;
};

TEST(PostgresAddress, OneThatCannotBeReadIsNotRepeated) {
  for (const char* url : {"postgres://me:hunter2%zz@127.0.0.1/db", "postgres://me:a@hunter2@127.0.0.1/db",
                          "postgresql://me:1/hunter2@127.0.0.1/db", "postgres://me:hunter2@127.0.0.1/db?colour=red",
                          "me:hunter2@127.0.0.1/db", "mysql://me:hunter2@127.0.0.1/db", "password=my hunter2",
                          "postgres://me:hunter2@[::1/db", "postgres://127.0.0.1:hunter2/db"}) {
    const Result<std::shared_ptr<Database>> database = open_postgres({.url = url});
    ASSERT_TRUE(fails_with(database, "the address of PostgreSQL cannot be read")) << url;
    EXPECT_FALSE(fails_with(database, "hunter2"));
  }
}

TEST_F(PostgresTest, AWrongPasswordDatabaseOrSchemaIsOneSentence) {
  const auto refusal = [&](const std::string& option) {
    return open_postgres({.url = postgres().url() + '&' + option}).error().message;
  };
  const std::string place = must(postgres().open()->connect())->place();
  const std::string password = refusal("password=hunter2");
  EXPECT_TRUE(password.starts_with("cannot connect to " + place + ": password authentication failed for user"));
  EXPECT_EQ(password.find_first_of(";\n"), std::string::npos) << password;
  EXPECT_EQ(refusal("dbname=absent"), "cannot connect to " + place + ": database \"absent\" does not exist");
  EXPECT_EQ(refusal("options=-csearch_path%3Dabsent"), place + " has no schema that the search_path names");
}

TEST_F(PostgresTest, NodesThatStartAtOnceMakeTheTablesOnce) {
  EXPECT_TRUE(fails_with(open_postgres({.url = postgres().url(), .migrate = false}), "has no tables of Ingle"));
  std::vector<std::thread> nodes(4);
  for (std::thread& node : nodes) node = std::thread([&] { EXPECT_TRUE(open_postgres({.url = postgres().url()})); });
  for (std::thread& node : nodes) node.join();
  const auto database = must(open_postgres({.url = postgres().url(), .migrate = false}));
  EXPECT_EQ(must(must(database->read())->integer("SELECT sum(version) FROM ingle_schema")),
            migrations().back().version);
}

TEST_F(PostgresTest, AnUpgradeIsWholeOrNothingAndShutsOlderNodesOut) {
  const auto old_node = postgres().open();
  must(mark(*old_node, 1));
  const int64_t next = migrations().back().version + 1;
  std::vector<Migration> newer(migrations().begin(), migrations().end());
  newer.insert(newer.end(), {{next, "UPDATE marks SET value = value + 1"}, {next, "SELECT 1 / 0"}});
  const auto upgrade = [&] { return migrate(*must(PostgresConnection::open({.url = postgres().url()})), newer, true); };
  EXPECT_TRUE(fails_with(upgrade(), "upgrading the tables"));
  EXPECT_EQ(must(must(old_node->read())->integer(kReadMark)), 1);

  newer.pop_back();
  must(upgrade());
  must(upgrade());
  EXPECT_TRUE(fails_with(mark(*old_node, 9), "use a newer ingle"));
  EXPECT_EQ(old_node->read().error().fault, Fault::kUnavailable);
  EXPECT_TRUE(fails_with(open_postgres({.url = postgres().url()}), "use a newer ingle"));
  const auto plain = must(PostgresConnection::open({.url = postgres().url()}));
  EXPECT_EQ(must(plain->integer(kReadMark)), 2);
  EXPECT_EQ(must(plain->integer("SELECT version FROM ingle_schema")), next);
}

TEST_F(PostgresTest, ACommitWaitsForTheDiskWhateverTheServerIsSetTo) {
  for (const auto& [set, expected] : {std::pair("off", "on"), std::pair("remote_apply", "remote_apply")}) {
    const auto database = must(open_postgres({.url = postgres().url() + "%20-csynchronous_commit%3D" + set}));
    EXPECT_EQ(
        must(must(database->write())->integer("SELECT current_setting('synchronous_commit')::bytea = ?", {expected})),
        1);
  }
}

TEST_F(PostgresTest, ATransactionWithARefusedStatementCannotCommit) {
  const auto database = postgres().open();
  const Lent db = must(database->write());
  EXPECT_FALSE(db->run(kMark, {std::nullopt}));
  EXPECT_TRUE(fails_with(db->commit(), "a statement of the transaction has failed"));
}

TEST_F(PostgresTest, IdleConnectionsThatWereEndedCostNoRequest) {
  const auto database = postgres().open();
  const Lent busy = must(database->write());
  must(busy->run(kMark, {int64_t{1}}));
  std::vector<Lent> idle(3);
  for (Lent& db : idle) db = must(database->read());
  idle.clear();
  postgres().end_connections();
  EXPECT_EQ(busy->commit().error().fault, Fault::kUnavailable);
  EXPECT_EQ(must(must(database->read())->integer(kReadMark)), std::nullopt);
  EXPECT_TRUE(mark(*database, 2));
}

TEST_F(PostgresTest, ASilentServerDoesNotHangACall) {
  const auto database = open_impatient();
  const auto connect = [&] { return database->connect(); };
  EXPECT_EQ(with_retries(connect)->run("SELECT pg_sleep(3600)", {}).error().fault, Fault::kUnavailable);
  with_retries([&] { return mark(*database, 1); });
  postgres().end_connections();
}

TEST_F(PostgresTest, AWriterThatIsPausedLosesItsLocksAndItsTransaction) {
  const auto impatient = open_impatient();
  const Lent paused = with_retries([&]() -> Result<Lent> {
    INGLE_ASSIGN(Lent db, impatient->write());
    INGLE_TRY(db->run(kMark, {int64_t{1}}));
    return db;
  });
  const auto other = postgres().open();
  must(mark(*other, 2));
  EXPECT_EQ(paused->commit().error().fault, Fault::kUnavailable);
  EXPECT_EQ(must(must(other->read())->integer(kReadMark)), 2);
}

TEST_F(PostgresTest, SoDoesOneThatIsPausedInTheMiddleOfARoundTrip) {
  const auto impatient = open_impatient();
  const auto bystander = postgres().open();
  const Lent reader = must(bystander->read());
  Wire paused = must(Wire::connect(postgres().url(), kMinute, kMinute));
  PQenterPipelineMode(paused.get());
  for (const char* sql : {"BEGIN", "INSERT INTO marks SELECT 'mark', version FROM ingle_schema"}) {
    PQsendQueryParams(paused.get(), sql, 0, nullptr, nullptr, nullptr, nullptr, 0);
    PQsendFlushRequest(paused.get());
    EXPECT_EQ(PQresultStatus(must(paused.receive()).get()), PGRES_COMMAND_OK);
    EXPECT_EQ(must(paused.receive()), nullptr);
  }
  EXPECT_FALSE(mark(*impatient, 2));
  with_retries([&] { return mark(*impatient, 2); });
  EXPECT_EQ(must(reader->integer(kReadMark)), std::nullopt);
}

TEST_F(PostgresTest, ConnectionsAreBoundedAndReadersCannotTakeThemAll) {
  const auto database = open_impatient();
  std::vector<Lent> lent;
  const auto take = [&](int count, Result<Lent> (Database::*how)()) {
    for (int i = 0; i < count; ++i) lent.push_back(with_retries([&] { return (*database.*how)(); }));
  };
  take(2, &Database::read);
  std::thread([&] { EXPECT_TRUE(fails_with(database->read(), "all in use")); }).join();
  take(2, &Database::read);
  EXPECT_TRUE(fails_with(database->read(), "all in use"));
  take(4, &Database::connect);
  EXPECT_TRUE(fails_with(database->write(), "all in use"));
  lent.pop_back();
  take(1, &Database::write);
}

TEST_F(PostgresTest, LocksAreByNameAndByCluster) {
  const testing::TestPostgres elsewhere;
  const auto ours = postgres().open();
  const auto theirs = elsewhere.open();
  const auto lock = [](Database& database, std::string_view first, std::string_view second) -> Result<Lent> {
    INGLE_ASSIGN(Lent db, database.write());
    INGLE_TRY(db->lock({first, second}));
    INGLE_TRY(db->wait());
    return db;
  };
  const Lent holder = must(lock(*ours, "ab", "c"));
  EXPECT_TRUE(lock(*ours, "a", "bc") && lock(*theirs, "ab", "c"));
  auto waiter = testing::start_until_blocked(postgres(), [&] { return lock(*ours, "ab", "c").has_value(); });
  must(holder->commit());
  EXPECT_TRUE(waiter.get());
}

}  // namespace
}  // namespace ingle::sql
