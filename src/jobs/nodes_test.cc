// Uploads, upkeep and pins on several stores that share one catalog, as in a cluster.
#include <atomic>
#include <thread>

#include "jobs/packer.h"
#include "jobs/pins.h"
#include "query/merge.h"
#include "sql/testing/blocking.h"
#include "store/testing/uploads.h"
#include "store/verify.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::kEpoch;
using testing::must;
using testing::Stacks;
using testing::start_until_blocked;
using testing::upload_of;

class SharedUpkeepTest : public ::testing::Test, public testing::TestStore {};

class SharedPinsTest : public SharedUpkeepTest {
  void SetUp() override {
    if (postgres() == nullptr) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
    must((*this)->add(upload_of({{"a", 1}}, -10)));
  }
};

// No node sweeps here, since a shelf in a folder does not know of other nodes' readers.
TEST_F(SharedUpkeepTest, SumsStayExactWhileTwoNodesPackAndEachUploadIsSentToTwo) {
  settings = {.head_profiles = 5, .rollup_profiles = 2, .line_nodes = 300};
  clock.set(kEpoch + 2 * kHour);
  std::vector<std::unique_ptr<Store>> nodes(3);
  for (std::unique_ptr<Store>& node : nodes) node = open_node();
  std::mt19937 random(11);
  std::vector<Upload> uploads;
  int64_t expected = 0;
  for (int i = 0; i < 120; ++i) {
    const Stacks stacks = testing::random_stacks(random, 8);
    for (const auto& [stack, value] : stacks) expected += value;
    uploads.push_back(upload_of(stacks, 60 * i));
    if (i % 4 == 0) uploads.back().series.labels["service_name"] = "till";
  }

  std::atomic<int> senders = 2;
  std::atomic<size_t> stored = 0;
  const auto send = [&](Store& node, size_t step) {
    for (size_t i = 0; i < uploads.size(); i += step) {
      for (const Result<Receipt>& receipt : node.add_all(std::span(uploads).subspan(i, step)))
        stored += must(receipt) == Receipt::kStored ? 1 : 0;
    }
    --senders;
  };
  const auto pack = [&](Store& node) {
    for (bool is_last = false; !is_last; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      is_last = senders == 0;
      const auto lock = node.lock_upkeep();
      PackList packs(node);
      Deadline never;
      const auto outcome = Packer(node).run(packs, true, never);
      EXPECT_TRUE(outcome || fails_with(outcome, "another writer has changed")) << outcome.error().message;
    }
  };
  std::vector<std::thread> threads;
  threads.emplace_back(send, std::ref(*nodes[0]), 1);
  threads.emplace_back(send, std::ref(*nodes[1]), 3);
  threads.emplace_back(pack, std::ref(*nodes[1]));
  threads.emplace_back(pack, std::ref(*nodes[2]));
  for (std::thread& thread : threads) thread.join();

  EXPECT_EQ(stored, uploads.size());
  for (const std::unique_ptr<Store>& node : nodes) {
    Query query = must(Query::begin(*node, {.from = kEpoch}));
    EXPECT_EQ(must(merge(query)).summary.total, Number(expected));
    const Soundness verdict = must(verify(query.snapshot()));
    EXPECT_TRUE(verdict.faults.empty() && verdict.profiles == uploads.size() && verdict.packs > 0);
  }
}

// Under ThreadSanitizer this also shows that the leases are always taken in one order.
TEST_F(SharedUpkeepTest, SumsStayExactWhenTreesFillUpInBatchesOfSeveralServices) {
  settings = {.line_nodes = 300};
  const std::unique_ptr<Store> node = open_node();
  std::mt19937 random(12);
  int64_t expected = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<Upload> batch;
    for (const char* service : {"cart", "shop", "till"}) {
      const Stacks stacks = testing::random_stacks(random, 8);
      for (const auto& [stack, value] : stacks) expected += value;
      batch.push_back(upload_of(stacks, -60 * (round + 1)));
      batch.back().series.labels["service_name"] = service;
    }
    for (const Result<Receipt>& receipt : node->add_all(batch)) EXPECT_EQ(must(receipt), Receipt::kStored);
  }

  const std::unique_ptr<Store> other = open_node();
  Query query = must(Query::begin(*other, {.from = kEpoch - kHour}));
  EXPECT_EQ(must(merge(query)).summary.total, Number(expected));
  EXPECT_TRUE(must(verify(query.snapshot())).faults.empty());
}

TEST_F(SharedPinsTest, OfTwoWithOneNameTheSecondIsRefused) {
  const std::unique_ptr<CatalogWriter> first = must((*this)->catalog().write());
  must(first->add_pin({.tenant = std::string(kDefaultTenant), .name = "before"}));
  const std::unique_ptr<Store> node = open_node();
  auto second = start_until_blocked(*postgres(), [&] { return create_pin(*node, "before", {}, {}); });
  must(first->commit());
  EXPECT_EQ(second.get().error().fault, Fault::kUsage);
  EXPECT_EQ(must(list_pins(*node, kDefaultTenant)).at(0).profiles, 0U);
}

TEST_F(SharedPinsTest, OneWhoseTreesExpireMeanwhileIsRefused) {
  const std::unique_ptr<CatalogWriter> expiry = must((*this)->catalog().write());
  must(expiry->remove_from_head(std::vector<int64_t>{1}));
  must(expiry->remove_unused_trees());
  const std::unique_ptr<Store> node = open_node();
  auto pin = start_until_blocked(*postgres(), [&] { return create_pin(*node, "before", {}, {}); });
  must(expiry->commit());
  EXPECT_TRUE(fails_with(pin.get(), "have expired meanwhile"));
  EXPECT_TRUE(must(list_pins(*node, kDefaultTenant)).empty());
}

}  // namespace
}  // namespace ingle
