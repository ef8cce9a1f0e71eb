// Stores whose packs are in a bucket.
#include <future>

#include "base/testing/results.h"
#include "jobs/upkeep.h"
#include "query/merge.h"
#include "store/postgres_catalog.h"
#include "store/s3/bucket.h"
#include "store/testing/fake_s3.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::FakeS3;
using testing::kEpoch;
using testing::must;
using testing::upload_of;

constexpr int kDays = 3;
constexpr int kProfilesInDay = 60;

class RemotePacks : public ::testing::Test {
 protected:
  struct Node {
    std::shared_ptr<s3::Bucket> bucket;
    std::unique_ptr<Store> store;
  };

  void SetUp() override {
    if (!testing::TestPostgres::is_configured()) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
    database_ = postgres_.emplace().open();
    clock_.set(kEpoch + kDays * kDay + 90 * kMinute);
    writer_ = new_node();
    std::vector<Upload> uploads;
    uploads.reserve(size_t{kDays} * kProfilesInDay);
    for (int i = 0; i < kDays * kProfilesInDay; ++i) uploads.push_back(old_upload(i));
    for (const Result<Receipt>& receipt : writer_.store->add_all(uploads)) must(receipt);
    Metrics metrics;
    Upkeep upkeep(*writer_.store, metrics);
    for (int round = 0; must(upkeep.run_round(true)); ++round) ASSERT_LT(round, 9);
  }

  Node new_node() {
    std::shared_ptr<s3::Bucket> bucket = must(s3::Bucket::open(server_.settings(), {}, database_, nullptr));
    server_.take_heard();
    return {bucket, must(Store::open({postgres_catalog(database_), bucket->packs()}, {}, clock_))};
  }

  static Upload old_upload(int i) { return upload_of({{"main;f", 1}}, i * 86400 / kProfilesInDay); }
  static Upload current_upload() { return upload_of({{"main;g", 1000}}, kDays * 86400 + 5000); }

  // It leaves out the first profile, so that it begins within an hour.
  static Result<Summary> summary(Node& node) {
    INGLE_ASSIGN(const Merged merged,
                 with_query(*node.store, {.from = kEpoch + kMinute}, {}, [](Query& query) { return merge(query); }));
    return merged.summary;
  }
  static bool is_whole(const Summary& summary) {
    return summary.warnings.empty() && summary.total == Number(int64_t{kDays * kProfilesInDay - 1});
  }

  FakeS3 server_;
  std::optional<testing::TestPostgres> postgres_;
  std::shared_ptr<sql::Database> database_;
  testing::ManualClock clock_;
  Node writer_;
};

TEST_F(RemotePacks, AColdQueryAsksForAllAtOnceAndAWarmOneForNothing) {
  Node node = new_node();
  EXPECT_TRUE(is_whole(must(summary(writer_))));
  EXPECT_TRUE(server_.take_heard().empty());

  server_.set_silent(true);
  std::future<Result<Summary>> cold = std::async(std::launch::async, [&] { return summary(node); });
  server_.wait_until_heard(kDays);
  server_.set_silent(false);
  EXPECT_TRUE(is_whole(must(cold.get())));
  EXPECT_EQ(server_.take_heard().size(), kDays);
  EXPECT_TRUE(is_whole(must(summary(node))));
  EXPECT_TRUE(server_.take_heard().empty());
}

TEST_F(RemotePacks, AQueryFailsWhileTheBucketIsAway) {
  Node node = new_node();
  server_.meddle([](const FakeS3::Heard&) { return s3::Answer{0}; });
  EXPECT_EQ(summary(node).error().fault, Fault::kUnavailable);
  EXPECT_FALSE(node.bucket->check());
  EXPECT_EQ(node.store->damage().size(), 0);
  EXPECT_TRUE(is_whole(must(summary(writer_))));
}

TEST_F(RemotePacks, BytesThatAreSpoiltOnTheWayAreNoDamage) {
  Node node = new_node();
  s3::Fields unspoilt = server_.objects();
  server_.meddle([&](const FakeS3::Heard& heard) -> std::optional<s3::Answer> {
    auto object = unspoilt.extract(heard.key);
    if (!object) return {};
    object.mapped()[object.mapped().size() - 20] ^= 1;
    return s3::Answer{200, {{"ETag", "x"}}, object.mapped()};
  });
  EXPECT_TRUE(is_whole(must(summary(node))));
  server_.meddle({});
}

TEST_F(RemotePacks, ALostPackIsDamageAndAResendOfItWelcome) {
  for (const auto& [key, bytes] : server_.objects()) {
    if (key.ends_with(".pack")) server_.set_object(key, std::nullopt);
  }
  Node node = new_node();
  Result<Receipt> receipt = node.store->add(old_upload(1));
  for (int tries = 0; !receipt && tries < 100; ++tries) receipt = node.store->add(old_upload(1));
  EXPECT_EQ(must(receipt), Receipt::kStored);
  EXPECT_EQ(must(summary(node)).warnings.size(), kDays);
}

TEST_F(RemotePacks, ALateUploadKeepsNoOtherWaitingForASilentBucket) {
  Node node = new_node();
  server_.set_silent(true);
  std::future<Result<Summary>> query = std::async(std::launch::async, [&] { return summary(node); });
  server_.wait_until_heard(kDays);
  const std::vector<Result<Receipt>> receipts = node.store->add_all(std::array{old_upload(7), current_upload()});
  EXPECT_EQ(receipts[0].error().fault, Fault::kUnavailable);
  EXPECT_EQ(must(receipts[1]), Receipt::kStored);
  const uint64_t loads = node.store->cache().loads();
  EXPECT_EQ(must(node.store->add(current_upload())), Receipt::kResend);
  EXPECT_EQ(node.store->cache().loads(), loads) << "the trees were dropped";

  server_.set_silent(false);
  must(query.get());
  EXPECT_EQ(must(node.store->add(old_upload(7))), Receipt::kResend);
}

TEST_F(RemotePacks, AResendIsKnownOnANodeThatLacksItsPack) {
  Node node = new_node();
  const std::array uploads = {old_upload(7), upload_of({{"late", 1}}, 86400 + 5), old_upload(130)};
  const std::vector<Result<Receipt>> receipts = node.store->add_all(uploads);
  EXPECT_EQ(must(receipts[0]), Receipt::kResend);
  EXPECT_EQ(must(receipts[1]), Receipt::kStored);
  EXPECT_EQ(must(receipts[2]), Receipt::kResend);
}

}  // namespace
}  // namespace ingle
