#include "store/store.h"

#include <thread>

#include "base/files.h"
#include "base/testing/results.h"
#include "profile/profile_builder.h"
#include "store/sqlite/catalog.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stored_stacks;
using testing::upload_of;

class StoreTest : public ::testing::Test, public testing::TestStore {};

void add_to(Stacks& sum, const Stacks& stacks) {
  for (const auto& [stack, value] : stacks) sum[stack] += value;
}

TEST_F(StoreTest, KeepsExactSumsAcrossRestarts) {
  std::mt19937 random(7);
  Stacks expected;
  for (int run = 0; run < 4; ++run) {
    Store& store = reopen();
    for (int i = 0; i < 5; ++i) {
      const Stacks stacks = testing::random_stacks(random, 50);
      add_to(expected, stacks);
      must(store.add(upload_of(stacks, 10 * i)));
    }
    EXPECT_EQ(must(stored_stacks(store)), expected);
  }
}

TEST_F(StoreTest, AResendCountsOnceAndAnythingElseIsNew) {
  must(reopen().add(upload_of({{"a", 1}}, 0)));
  Store& store = reopen();
  EXPECT_EQ(must(store.add(upload_of({{"a", 1}}, 0))), Receipt::kResend);
  EXPECT_EQ(must(store.add(upload_of({{"a", 10}}, 0))), Receipt::kStored);
  EXPECT_EQ(must(store.add(upload_of({{"a", 1}}, 1))), Receipt::kStored);
  EXPECT_EQ(must(store.add(upload_of({{"a", 1}}, 0, "n2"))), Receipt::kStored);
  EXPECT_EQ(must(stored_stacks(store)), (Stacks{{"a", 13}}));
}

TEST_F(StoreTest, SumsObjectSizesAwayAndKeepsOtherLabels) {
  Store& store = reopen();
  must(store.add(
      upload_of({{"a bytes=16", 1}, {"a bytes=32", 2}, {"a bytes=16 pool=x", 4}, {"a depth=3", 8}, {"", 16}}, 0)));
  EXPECT_EQ(must(stored_stacks(store)), (Stacks{{"a", 3}, {"a pool=x", 4}, {"a depth=3", 8}, {"", 16}}));
}

TEST_F(StoreTest, KeepsAddressesOnlyForFramesWithNoSymbol) {
  ProfileBuilder builder;
  TreeBuilder& tree = builder.tree();
  const MappingId app = tree.intern(Mapping{tree.intern("/app"), tree.intern("beef")});
  const Frame named{
      .name = tree.intern("f"), .mapping = app, .offset = 16, .start_line = 4, .line = 5, .inlined = true};
  const NodeId leaf =
      tree.child(tree.child(kRoot, tree.intern(named)), tree.intern(Frame{.mapping = app, .offset = 32}));
  builder.samples().add(builder.samples().row({leaf}), builder.samples().add_column({"cpu", "count"}), int64_t{1});
  Upload upload = upload_of({}, 0);
  upload.profile = std::move(builder).finish();
  must(reopen().add(upload));

  Snapshot snapshot = must(reopen().read());
  const StoredTree lines = must(snapshot.tree(TreeId{2}));
  const CallTree functions = must(snapshot.tree(TreeId{1})).tree;
  const Frame& line = lines.tree.frame_of(NodeId{1});
  EXPECT_EQ(std::tie(line.offset, line.start_line, line.line, line.inlined), std::tuple(0U, 4, 5, true));
  const Frame& function = functions.frame_of(lines.function_nodes[1]);
  EXPECT_EQ(std::tie(function.start_line, function.line), std::tuple(0, 0));
  const Frame& bare = functions.frame_of(lines.function_nodes[2]);
  EXPECT_EQ(bare.offset, 32U);
  EXPECT_EQ(functions.text(functions.mapping(bare.mapping).build_id), "beef");
}

TEST_F(StoreTest, TenantsSeeOnlyTheirOwn) {
  Store& store = reopen();
  Upload other = upload_of({{"secret", 1}}, 0);
  other.series.tenant = "other";
  must(store.add(other));
  must(store.add(upload_of({{"a", 1}}, 0)));
  EXPECT_EQ(must(stored_stacks(store)), (Stacks{{"a", 1}}));
}

TEST_F(StoreTest, AFailedCommitLeavesNoNodesBehind) {
  Store& store = reopen();
  must(store.add(upload_of({{"main;kept", 1}}, 0)));
  refuse_inserts("segments");
  EXPECT_TRUE(fails_with(store.add(upload_of({{"main;lost;deep", 2}}, 10)), "the disk is full"));
  allow_inserts();
  must(store.add(upload_of({{"main;lost;deep", 4}, {"main;other", 8}}, 20)));
  EXPECT_EQ(must(stored_stacks(reopen())), (Stacks{{"main;kept", 1}, {"main;lost;deep", 4}, {"main;other", 8}}));
}

TEST_F(StoreTest, ASnapshotIgnoresLaterUploads) {
  Store& store = reopen();
  Snapshot before = must(store.read());
  must(store.add(upload_of({{"a", 1}}, 0)));
  EXPECT_TRUE(must(before.parts({}, {0, kMaxTime})).list.empty());
}

TEST_F(StoreTest, SeveralWritersAndReadersShareOneCatalog) {
  const std::unique_ptr<Store> first = open_node();
  const std::unique_ptr<Store> second = open_node();
  std::mt19937 random(8);
  Stacks expected;
  std::vector<std::thread> threads;
  for (int t = 0; t < 6; ++t) {
    std::vector<Upload> uploads;
    for (int i = 0; i < 70; ++i) {
      const Stacks stacks = testing::random_stacks(random, 20);
      add_to(expected, stacks);
      uploads.push_back(upload_of(stacks, 10 * i));
      if (t == 0) uploads.back().series.labels["service_name"] = "till";
    }
    threads.emplace_back([&store = t % 2 == 0 ? *first : *second, uploads] {
      for (const Upload& upload : uploads) EXPECT_TRUE(store.add(upload));
      EXPECT_TRUE(stored_stacks(store));
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(must(stored_stacks(*first)), expected);
  EXPECT_EQ(must(stored_stacks(*second)), expected);
}

TEST_F(StoreTest, ADamagedTreeIsReportedAndCostsOnlyItsService) {
  must(reopen().add(upload_of({{"a;b", 1}}, 0)));
  run_sql("UPDATE segments SET content = substr(content, 1, 5)");
  Store& store = reopen();
  EXPECT_TRUE(fails_with(stored_stacks(store), "segment 0 of tree 2 in the catalog is damaged"));
  EXPECT_TRUE(fails_with(store.add(upload_of({{"a", 1}}, 10)), "is damaged"));
  Upload other = upload_of({{"a", 1}}, 0);
  other.series.labels["service_name"] = "till";
  EXPECT_TRUE(store.add(other));
}

TEST_F(StoreTest, RefusesTimesThatCouldOverflowOrWouldNotBeKept) {
  Store& store = reopen();
  Upload upload = upload_of({{"a", 1}}, 0);
  upload.timing.duration = kMaxTime;
  EXPECT_TRUE(fails_with(store.add(upload), "longer than a year"));
  EXPECT_TRUE(store.add(upload_of({{"a", 1}}, -30 * 86400)));
  EXPECT_TRUE(fails_with(store.add(upload_of({{"a", 1}}, -30 * 86400 - 1)), "before the retention period of 30d"));
  EXPECT_TRUE(fails_with(store.add(upload_of({{"a", 1}}, 86400)), "check the sender's clock"));
}

TEST_F(StoreTest, JoinsSegmentsAndFollowsFullTreesWithNewOnes) {
  settings.line_nodes = 400;
  Stacks expected;
  for (int i = 0; i < 1000; ++i) {
    if (i % 300 == 0) reopen();
    const Stacks stacks = {{"main;f" + std::to_string(i), 1}};
    add_to(expected, stacks);
    must((*this)->add(upload_of(stacks, i)));
  }
  EXPECT_EQ(must(reopen().add(upload_of({{"main;f0", 1}}, 0))), Receipt::kResend);
  EXPECT_EQ(must(stored_stacks(**this)), expected);
  Snapshot snapshot = must((*this)->read());
  const std::vector<TreeRow> trees = must(snapshot.catalog().trees({}));
  ASSERT_GE(trees.size(), 3U);
  EXPECT_EQ(trees[0].ids.functions, trees[1].ids.functions);
  EXPECT_NE(trees[1].ids.functions, trees.back().ids.functions);
  size_t rows = 0;
  must(snapshot.catalog().read_segments(trees[0].ids.lines, 0, [&](const SegmentRow&) { return ++rows, Status(); }));
  EXPECT_LT(rows, 200U);
}

TEST_F(StoreTest, KeepsItsCacheWithinTheBudgetAndLoadsAgainWhatItDropped) {
  settings.memory_bytes = 200'000;
  Store& store = reopen();
  std::mt19937 random(4);
  Stacks expected;
  for (int i = 0; i < 80; ++i) {
    const Stacks stacks = testing::random_stacks(random, 30);
    add_to(expected, stacks);
    Upload upload = upload_of(stacks, i);
    upload.series.labels["service_name"] = "s" + std::to_string(i % 40);
    must(store.add(upload));
    EXPECT_LE(store.cache().bytes(), 100'000U);
  }
  EXPECT_EQ(must(stored_stacks(store)), expected);
  EXPECT_TRUE(store.cache().drop_idle(0));
  EXPECT_EQ(store.cache().bytes(), 0U);
}

TEST_F(StoreTest, AFolderOfANewerFormatIsRefusedUntouched) {
  must(write_file(folder() / "FORMAT", "ingle storage format 99\n"));
  EXPECT_TRUE(fails_with(open_folder(folder().path()), "has storage format 99"));
  EXPECT_EQ(must(list_files(folder().path())).size(), 1U);
}

TEST_F(StoreTest, AFileThatIsNoDatabaseIsNamed) {
  must(write_file(folder() / "head.db", std::string(1000, 'x')));
  EXPECT_TRUE(fails_with(open_folder(folder().path()), "head.db: file is not a database"));
}

}  // namespace
}  // namespace ingle
