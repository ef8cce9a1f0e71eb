#include "server/ingest/batch.h"

#include "base/testing/results.h"
#include "collect/forward/batch.h"
#include "formats/pprof.h"
#include "profile/transfer.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;

class BatchRouteTest : public ::testing::Test {
 protected:
  BatchRouteTest() { add_batch_route(routes_, intake_); }

  Result<BatchAnswer> post(const std::string& body) {
    INGLE_ASSIGN(const Response response, routes_[0].handle({.body = body}));
    return decode_answer(response.body);
  }

  Store& store() { return *store_; }
  void refuse_inserts(const std::string& table) { store_.refuse_inserts(table); }

 private:
  Metrics metrics_;
  testing::TestStore store_;
  Intake intake_{*store_, {}, metrics_};
  Routes routes_;
};

const SeriesKey kSeries{.labels = {{"service_name", "shop"}, {"odd", "a,b}=\""}}, .name = "mutex"};
const Timing kTiming{testing::kEpoch, 30 * kSecond, 10 * kSecond};

std::string entry_of(const std::string& stack, const SeriesKey& series = kSeries, const Timing& timing = kTiming) {
  return encode_batch({series, timing, write_pprof(testing::profile_of({{stack, 1}}))});
}

TEST_F(BatchRouteTest, StacksThatAreKnownByTheirDigestsAddUpAsAnyOthers) {
  std::mt19937 random(1);
  Stacks expected = {{"foo()", 20}};
  for (int i = 0; i < 20; ++i) {
    Stacks stacks = testing::random_stacks(random, 60);
    for (const auto& [stack, value] : stacks) expected[stack] += value;
    stacks[i % 5 == 1 ? "_Z3foov" : "foo()"] = 1;
    const Profile profile = testing::profile_of(stacks);
    must(post(encode_batch({kSeries, kTiming, i % 5 == 0 ? write_transfer(profile) : write_pprof(profile)})));
    if (i == 12) store().cache().drop_idle(0);
  }
  EXPECT_EQ(must(testing::stored_stacks(store())), expected);
}

TEST_F(BatchRouteTest, StoresTheGoodEntriesOnceAndAccountsForTheRest) {
  const std::string batch = entry_of("a") + encode_batch({kSeries, kTiming, "\x0a\x05"}) +
                            entry_of("nameless", {.name = "cpu"}) + entry_of("timeless", kSeries, {}) + entry_of("b");
  must(post(batch));
  const BatchAnswer answer = must(post(batch));
  EXPECT_EQ(answer.accepted, 2U);
  ASSERT_EQ(answer.refusals.size(), 3U);
  EXPECT_TRUE(answer.refusals[0].starts_with("\"mutex\" of \"shop\" at \"\": at byte 0: "));
  EXPECT_EQ(must(testing::stored_stacks(store())), (Stacks{{"a", 1}, {"b", 1}}));
  Snapshot snapshot = must(store().read());
  EXPECT_EQ(must(snapshot.parts({}, {0, kMaxTime})).list.at(0).index->processes.labels(0), kSeries.labels);
}

TEST_F(BatchRouteTest, AFailingStoreIsNoRefusal) {
  refuse_inserts("head");
  EXPECT_EQ(post(entry_of("a") + entry_of("b")).error().fault, Fault::kUnavailable);
}

TEST_F(BatchRouteTest, ADamagedOrOverlongBatchStoresNothing) {
  const std::string entry = entry_of("a");
  EXPECT_TRUE(fails_with(post(entry + entry.substr(0, 9)), "in the batch: at byte"));
  std::string overlong;
  for (size_t i = 0; i <= kMaxBatchEntries; ++i) overlong += entry;
  EXPECT_TRUE(fails_with(post(overlong), "over the limit of 256"));
  EXPECT_TRUE(must(testing::stored_stacks(store())).empty());
}

}  // namespace
}  // namespace ingle
