#include "store/store.h"

#include <thread>

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "profile/profile_builder.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stored_stacks;
using testing::upload_of;

// Lets several stores use one catalog, as the nodes of a cluster do.
class SharedCatalog : public Catalog {
 public:
  explicit SharedCatalog(Catalog& catalog) : catalog_(catalog) {}

  Result<std::unique_ptr<CatalogReader>> read() override { return catalog_.read(); }
  Result<std::unique_ptr<CatalogWriter>> write() override { return catalog_.write(); }

 private:
  Catalog& catalog_;
};

class StoreTest : public ::testing::Test {
 protected:
  Store& reopen() {
    store_.reset();
    store_ = std::make_unique<Store>(must(open_sqlite_catalog(folder_.path())));
    return *store_;
  }

  void run_sql(const char* sql) { must(must(sqlite::open_head(folder_.path()))->script(sql)); }

  const testing::TemporaryFolder& folder() const { return folder_; }

 private:
  testing::TemporaryFolder folder_;
  std::unique_ptr<Store> store_;
};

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

  const StoredTrees trees = must(must(reopen().read()).trees({TreeId{2}, TreeId{1}}));
  const Frame& line = trees.lines.frame_of(NodeId{1});
  EXPECT_EQ(std::tie(line.offset, line.start_line, line.line, line.inlined), std::tuple(0U, 4, 5, true));
  const Frame& function = trees.functions.frame_of(trees.function_nodes[1]);
  EXPECT_EQ(std::tie(function.start_line, function.line), std::tuple(0, 0));
  const Frame& bare = trees.functions.frame_of(trees.function_nodes[2]);
  EXPECT_EQ(bare.offset, 32U);
  EXPECT_EQ(trees.functions.text(trees.functions.mapping(bare.mapping).build_id), "beef");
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
  run_sql("CREATE TRIGGER full BEFORE INSERT ON segments BEGIN SELECT RAISE(ABORT, 'the disk is full'); END");
  EXPECT_TRUE(fails_with(store.add(upload_of({{"main;lost;deep", 2}}, 10)), "the disk is full"));
  run_sql("DROP TRIGGER full");
  must(store.add(upload_of({{"main;lost;deep", 4}, {"main;other", 8}}, 20)));
  EXPECT_EQ(must(stored_stacks(reopen())), (Stacks{{"main;kept", 1}, {"main;lost;deep", 4}, {"main;other", 8}}));
}

TEST_F(StoreTest, ASnapshotIgnoresLaterUploads) {
  Store& store = reopen();
  Snapshot before = must(store.read());
  must(store.add(upload_of({{"a", 1}}, 0)));
  EXPECT_TRUE(must(before.list_series(kDefaultTenant, "", {0, kMaxTime})).empty());
}

TEST_F(StoreTest, SeveralWritersAndReadersShareOneCatalog) {
  const std::unique_ptr<Catalog> catalog = must(open_sqlite_catalog(folder().path()));
  Store first(std::make_unique<SharedCatalog>(*catalog));
  Store second(std::make_unique<SharedCatalog>(*catalog));
  std::mt19937 random(8);
  Stacks expected;
  std::vector<std::thread> threads;
  for (int t = 0; t < 6; ++t) {
    std::vector<Upload> uploads;
    for (int i = 0; i < 8; ++i) {
      const Stacks stacks = testing::random_stacks(random, 20);
      add_to(expected, stacks);
      uploads.push_back(upload_of(stacks, 10 * i));
      if (t == 0) uploads.back().series.labels["service_name"] = "till";
    }
    threads.emplace_back([&store = t % 2 == 0 ? first : second, uploads] {
      for (const Upload& upload : uploads) EXPECT_TRUE(store.add(upload));
      EXPECT_TRUE(stored_stacks(store));
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(must(stored_stacks(first)), expected);
  EXPECT_EQ(must(stored_stacks(second)), expected);
}

TEST_F(StoreTest, ADamagedTreeIsReportedAndCostsOnlyItsService) {
  must(reopen().add(upload_of({{"a;b", 1}}, 0)));
  run_sql("UPDATE segments SET content = substr(content, 1, 5)");
  Store& store = reopen();
  EXPECT_TRUE(fails_with(stored_stacks(store), "segment 0 of tree 2 is damaged"));
  EXPECT_TRUE(fails_with(store.add(upload_of({{"a", 1}}, 10)), "is damaged"));
  Upload other = upload_of({{"a", 1}}, 0);
  other.series.labels["service_name"] = "till";
  EXPECT_TRUE(store.add(other));
}

TEST_F(StoreTest, RefusesTimesThatCouldOverflow) {
  Upload upload = upload_of({{"a", 1}}, 0);
  upload.timing.duration = kMaxTime;
  EXPECT_TRUE(fails_with(reopen().add(upload), "not between 1970 and 2115"));
}

TEST_F(StoreTest, AFolderOfANewerFormatIsRefusedUntouched) {
  must(write_file(folder() / "FORMAT", "ingle storage format 99\n"));
  EXPECT_TRUE(fails_with(open_sqlite_catalog(folder().path()), "has storage format 99"));
  EXPECT_EQ(must(list_files(folder().path())).size(), 1U);
}

TEST_F(StoreTest, AFileThatIsNoDatabaseIsNamed) {
  must(write_file(folder() / "head.db", std::string(1000, 'x')));
  EXPECT_TRUE(fails_with(open_sqlite_catalog(folder().path()), "head.db: file is not a database"));
}

}  // namespace
}  // namespace ingle
