// The life of objects, with a real PostgreSQL.
#include "store/s3/bucket.h"

#include <future>

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "sql/testing/postgres.h"
#include "store/s3/object_shelf.h"
#include "store/s3/shared_binaries.h"
#include "store/s3/sweeper.h"
#include "store/testing/fake_s3.h"
#include "store/testing/noise.h"

namespace ingle::s3 {
namespace {

using testing::fails_with;
using testing::FakeS3;
using testing::must;
using testing::TestPostgres;

Status write(Shelf& shelf, const std::string& name, std::string_view bytes) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfWriter> writer, shelf.create(name));
  INGLE_TRY(writer->append(bytes));
  return writer->finish();
}

Result<std::string> read(Shelf& shelf, const std::string& name, uint64_t size) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> reader, shelf.open(name));
  std::string bytes;
  INGLE_TRY(reader->read(0, size, bytes));
  return bytes;
}

Status list_pack(sql::Connection& connection, std::string_view name) {
  return connection.run("INSERT INTO packs VALUES (?, 1, 0, 0, 0, 0, 0)", {name});
}

class S3Bucket : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!TestPostgres::is_configured()) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
    database_ = postgres_.emplace().open();
    node_ = new_node();
    packs_ = object_shelf(node_, kPacksFolder);
  }

  std::shared_ptr<Objects> new_node() { return must(Objects::open(server_.settings(), database_, "", 0, nullptr)); }
  Status list(std::string_view name) { return list_pack(*must(database_->connect()), name); }
  void run_sql(const char* sql) { must(must(database_->connect())->script(sql)); }

  void let_an_hour_pass() {
    run_sql("UPDATE objects SET changed = changed - interval '1 hour'; UPDATE bucket SET listed = '-infinity'");
  }
  Status sweep() { return Sweeper(*node_, kHour, nullptr).run_round(); }
  void sweep_an_hour_later() {
    let_an_hour_pass();
    must(sweep());
  }

  std::string key_of(const std::string& object) { return "prefix/" + node_->key_of(object); }
  bool exists(const std::string& object) { return server_.objects().contains(key_of(object)); }

  FakeS3 server_;
  std::optional<TestPostgres> postgres_;
  std::shared_ptr<sql::Database> database_;
  std::shared_ptr<Objects> node_;
  std::unique_ptr<Shelf> packs_;
};

TEST_F(S3Bucket, AnObjectStaysWhileItIsListedAndAnHourLonger) {
  must(write(*packs_, "a", "bytes"));
  must(list("a"));
  sweep_an_hour_later();
  EXPECT_EQ(must(read(*object_shelf(new_node(), kPacksFolder), "a", 5)), "bytes");
  EXPECT_TRUE(fails_with(packs_->create("a"), "used already"));

  run_sql("DELETE FROM packs");
  must(sweep());
  EXPECT_TRUE(exists("packs/a"));
  sweep_an_hour_later();
  EXPECT_FALSE(exists("packs/a"));
  EXPECT_TRUE(must(packs_->list()).empty());
  EXPECT_EQ(read(*packs_, "a", 5).error().fault, Fault::kUnavailable);
}

TEST_F(S3Bucket, ABlobStaysWhileAnyRowListsIt) {
  const std::unique_ptr<Shelf> blobs = object_shelf(node_, kBlobsFolder);
  for (const char* name : {"run", "copy1", "copy2"}) must(write(*blobs, name, "bytes"));
  run_sql(
      "INSERT INTO lnt_profiles VALUES ('1', 1, 't', 0, 'run', 0, 0, 0, NULL), ('2', 1, 'u', 0, 'run', 0, 0, 0, "
      "'copy1');"
      "DELETE FROM lnt_profiles WHERE uuid = '1'; UPDATE lnt_profiles SET packed_file = 'copy2'");
  sweep_an_hour_later();
  EXPECT_EQ(must(blobs->list()), (std::vector<std::string>{"copy2", "run"}));
  run_sql("DELETE FROM lnt_profiles");
  sweep_an_hour_later();
  EXPECT_TRUE(must(blobs->list()).empty());
}

TEST_F(S3Bucket, APausedWriterListsNothingAndLeavesNothing) {
  must(write(*packs_, "a", "bytes"));
  sweep_an_hour_later();
  const Status late = list("a");
  EXPECT_TRUE(fails_with(late, "packs/a was swept away"));
  EXPECT_EQ(late.error().fault, Fault::kUnavailable);

  server_.set_object(key_of("packs/a"), "a request that was under way arrives");
  sweep_an_hour_later();
  EXPECT_TRUE(fails_with(list("a"), "swept away"));
  sweep_an_hour_later();
  EXPECT_FALSE(exists("packs/a"));
}

TEST_F(S3Bucket, WhatIsBeingListedIsNotCondemnedAndTheReverse) {
  for (const char* name : {"a", "b"}) must(write(*packs_, name, "bytes"));
  let_an_hour_pass();
  const sql::Lent transaction = must(database_->write());
  must(list_pack(*transaction, "a"));
  const std::vector<Ledger::Condemned> condemned = must(node_->ledger().condemn(kHour));
  must(transaction->commit());
  ASSERT_EQ(condemned.size(), 1);
  EXPECT_EQ(condemned[0].object, "packs/b");
  EXPECT_TRUE(fails_with(list("b"), "swept away"));
  sweep_an_hour_later();
  EXPECT_TRUE(exists("packs/a"));
  EXPECT_FALSE(exists("packs/b"));
}

TEST_F(S3Bucket, StraysGoAndWhatIsNotTheClustersStays) {
  const TestPostgres other_database;
  const std::unique_ptr<Shelf> others =
      must(Bucket::open(server_.settings(), {}, other_database.open(), nullptr))->packs();
  must(write(*others, "theirs", "bytes"));
  for (const std::string& key : {key_of("notes.txt"), key_of("packs/../x"), std::string("prefix/packs/a")})
    server_.set_object(key, "not ours");
  const Fields before = server_.objects();
  for (const char* stray : {"packs/1", "packs/2", "packs/é \\101&", "blobs/4", "binaries/5", "binaries/6/7"})
    server_.set_object(key_of(stray), "stray");
  must(sweep());
  EXPECT_TRUE(exists("packs/1"));
  sweep_an_hour_later();
  EXPECT_EQ(server_.objects(), before);
}

TEST_F(S3Bucket, ARunningNodeSweepsNothingByADatabaseThatHasReplacedItsOwn) {
  must(write(*packs_, "a", "bytes"));
  must(list("a"));
  run_sql("TRUNCATE bucket, objects, packs");
  must(write(*object_shelf(new_node(), kPacksFolder), "theirs", "bytes"));
  must(list("theirs"));
  for (int hour = 0; hour < 2; ++hour) {
    let_an_hour_pass();
    EXPECT_TRUE(fails_with(sweep(), "another cluster"));
  }
  EXPECT_TRUE(exists("packs/a"));
  EXPECT_TRUE(fails_with(packs_->create("b"), "another cluster"));
  EXPECT_EQ(read(*packs_, "theirs", 5).error().fault, Fault::kUnavailable);
}

TEST_F(S3Bucket, AnObjectThatCannotBeDeletedKeepsNoOther) {
  for (const char* name : {"a", "b", "c"}) must(write(*packs_, name, "bytes"));
  server_.meddle([](const FakeS3::Heard& heard) {
    return heard.key.ends_with("/b") ? std::optional(FakeS3::error(403, "AccessDenied")) : std::nullopt;
  });
  let_an_hour_pass();
  EXPECT_TRUE(fails_with(sweep(), "does not allow this key to delete"));
  EXPECT_FALSE(exists("packs/a") || exists("packs/c"));
  server_.meddle({});
  sweep_an_hour_later();
  EXPECT_FALSE(exists("packs/b"));
}

TEST_F(S3Bucket, ALargeObjectGoesInPartsAndStaysInTheCache) {
  const std::string bytes = testing::noise(9 * kMiB + 3);
  must(write(*packs_, "large", bytes));
  must(list("large"));
  must(must(packs_->create("unfinished"))->append(bytes));
  for (const FakeS3::Heard& heard : server_.take_heard()) EXPECT_LE(heard.body.size(), 8 * kMiB);
  EXPECT_TRUE(must(read(*packs_, "large", bytes.size())) == bytes);
  EXPECT_TRUE(server_.take_heard().empty());
  EXPECT_EQ(node_->cache().objects(), std::vector<std::string>{"packs/large"});

  EXPECT_EQ(server_.unfinished_uploads(), 1);
  sweep_an_hour_later();
  EXPECT_EQ(server_.unfinished_uploads(), 0);
  EXPECT_TRUE(must(read(*object_shelf(new_node(), kPacksFolder), "large", bytes.size())) == bytes);
}

TEST_F(S3Bucket, AMissingObjectIsDamageOnlyInTheRightBucket) {
  must(write(*object_shelf(new_node(), kPacksFolder), "a", "bytes"));
  must(list("a"));
  server_.set_object(key_of("packs/a"), std::nullopt);
  EXPECT_EQ(read(*packs_, "a", 5).error().fault, Fault::kInternal);
  server_.set_object(key_of("cluster"), std::nullopt);
  EXPECT_EQ(read(*packs_, "a", 5).error().fault, Fault::kUnavailable);
}

TEST_F(S3Bucket, ACacheLosesWhatAnotherNodeHasDeleted) {
  const std::shared_ptr<Objects> other = new_node();
  for (const char* name : {"a", "b"}) must(write(*object_shelf(other, kPacksFolder), name, "bytes"));
  must(list("b"));
  sweep_an_hour_later();
  must(Sweeper(*other, kHour, nullptr).run_round());
  EXPECT_EQ(other->cache().objects(), std::vector<std::string>{"packs/b"});
}

TEST_F(S3Bucket, NodesMustAgreeOnThePlace) {
  const auto open = [&](const std::string& url) { return Bucket::open(server_.settings(url), {}, database_, nullptr); };
  EXPECT_TRUE(fails_with(open("s3://bucket/other"), "they were first put in s3://bucket/prefix/"));
  EXPECT_TRUE(fails_with(open("s3://missing"), "has no bucket \"missing\""));
  for (const auto& [key, bytes] : server_.objects()) server_.set_object("copied/" + key, bytes);
  must(open("s3://bucket/copied/prefix"));
}

TEST_F(S3Bucket, NodesThatStartTogetherFoundOneCluster) {
  const TestPostgres fresh;
  const std::shared_ptr<sql::Database> database = fresh.open();
  const testing::TemporaryFolder shared;
  const auto start = [&] {
    return must(Objects::open(server_.settings("s3://bucket"), database, shared.path(), kMiB, nullptr));
  };
  std::future<std::shared_ptr<Objects>> started = std::async(std::launch::async, start);
  const std::shared_ptr<Objects> first = start();
  EXPECT_EQ(first->key_of(""), started.get()->key_of(""));
  EXPECT_EQ(server_.objects().size(), 2);
  EXPECT_TRUE(is_folder(shared / "1"));
}

TEST_F(S3Bucket, AllNodesShareTheBinaries) {
  const std::unique_ptr<BinaryShelf> one = shared_binaries(node_);
  const std::unique_ptr<BinaryShelf> two = shared_binaries(new_node());
  const StoredBinary stripped{
      .key = "ab", .tenant = "t", .name = "shop", .uploaded = 7, .contents = StoredBinary::kCode};
  StoredBinary debug = stripped;
  debug.contents = StoredBinary::kDwarf;
  const StoredBinary first = must(one->add(stripped, "code"));
  EXPECT_EQ(must(two->add(stripped, "the same again")).file, first.file);
  must(two->add(debug, "dwarf"));
  sweep_an_hour_later();

  must(one->refresh());
  EXPECT_EQ(one->of_build("t", "ab").size(), 2);
  EXPECT_TRUE(one->list("other").empty());
  EXPECT_EQ(one->dwarf_edition(), two->dwarf_edition());
  EXPECT_EQ(first.uploaded, 7);
  EXPECT_EQ(must(two->read(first)), "code");

  EXPECT_EQ(must(two->remove("other", "ab")), 0);
  EXPECT_EQ(must(two->remove("t", "ab")), 2);
  must(one->refresh());
  EXPECT_TRUE(one->all().empty());
  const StoredBinary again = must(one->add(stripped, "code"));
  sweep_an_hour_later();
  EXPECT_EQ(must(two->read(again)), "code");
  EXPECT_EQ(one->read(first).error().fault, Fault::kUnavailable);
}

}  // namespace
}  // namespace ingle::s3
