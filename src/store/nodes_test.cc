// Several stores on one catalog, as in a cluster.
#include "profile/profile_builder.h"
#include "sql/testing/blocking.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::kEpoch;
using testing::must;
using testing::Stacks;
using testing::start_until_blocked;
using testing::stored_stacks;
using testing::upload_of;

const ServiceKey kShop{std::string(kDefaultTenant), "shop"};

class NodesTest : public ::testing::Test, public testing::TestStore {};

// Writers that run side by side, which SQLite's do not.
class PostgresNodesTest : public NodesTest {
  void SetUp() override {
    if (postgres() == nullptr) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
  }
};

// It brings a string, a mapping, a frame and a node of its own.
Upload native_upload(int number) {
  ProfileBuilder builder;
  TreeBuilder& tree = builder.tree();
  const MappingId library =
      tree.intern(Mapping{tree.intern("lib" + std::to_string(number)), tree.intern("beef"), 1000});
  const NodeId leaf = tree.child(kRoot, tree.intern(Frame{.mapping = library, .offset = 4096}));
  builder.samples().add(builder.samples().row({leaf}), builder.samples().add_column({"cpu", "count"}), int64_t{1});
  Upload upload = upload_of({}, number);
  upload.profile = std::move(builder).finish();
  return upload;
}

TEST_F(NodesTest, ANodeTakesOnlyWhatIsNewOfSegmentsThatAnotherHasJoined) {
  const std::unique_ptr<Store> writer = open_node();
  const std::unique_ptr<Store> follower = open_node();
  std::mt19937 random(3);
  for (int i = 0; i < 530; ++i) {
    Stacks stacks = testing::random_stacks(random, 3);
    stacks["main;f" + std::to_string(i)] = 1;
    Store& node = i == 0 || i == 200 || i == 300 || i == 520 ? *follower : *writer;
    must(node.add(i % 3 == 0 ? native_upload(i) : upload_of(stacks, i)));
    // Loading a tree anew would now fail.
    if (i == 300) run_sql("UPDATE segments SET first = first + 1000 WHERE last = 255");
  }
  const Stacks followed = must(stored_stacks(*follower));
  run_sql("UPDATE segments SET first = first - 1000 WHERE last = 255");
  EXPECT_EQ(followed, must(stored_stacks(*writer)));
  EXPECT_EQ(followed, must(stored_stacks(*open_node())));
  EXPECT_EQ(follower->cache().loads(), 2U);
}

TEST_F(NodesTest, AnOldSnapshotReadsTreesThatHaveGrownOrWereDropped) {
  Store& store = reopen();
  must(store.add(upload_of({{"a", 1}}, 0)));
  Snapshot old = must(store.read());
  const TreeId lines = must(old.catalog().trees({})).at(0).ids.lines;
  must(open_node()->add(upload_of({{"a;b", 1}}, 1)));
  must(store.add(upload_of({{"a;c", 1}}, 2)));
  EXPECT_EQ(must(old.tree(lines)).tree.size().nodes, 4U);
  store.cache().drop_idle(0);
  EXPECT_EQ(must(old.tree(lines)).tree.size().nodes, 2U);
  must(store.add(upload_of({{"a;c", 1}}, 3)));
  EXPECT_EQ(must(stored_stacks(store)), (Stacks{{"a", 1}, {"a;b", 1}, {"a;c", 2}}));
}

TEST_F(NodesTest, AResendCountsOnceInOneCommitAndOnAnotherNode) {
  const std::vector<Upload> uploads = {upload_of({{"a", 1}}, 0), upload_of({{"a", 1}}, 0, "n2"),
                                       upload_of({{"a", 1}}, 0)};
  const std::vector<Result<Receipt>> receipts = open_node()->add_all(uploads);
  EXPECT_TRUE(receipts[0] == Receipt::kStored && receipts[1] == Receipt::kStored && receipts[2] == Receipt::kResend);
  EXPECT_EQ(must(open_node()->add(uploads[1])), Receipt::kResend);
  EXPECT_EQ(must(stored_stacks(**this)), (Stacks{{"a", 2}}));
}

TEST_F(NodesTest, AHorizonThatAnotherNodeRaisedRefusesOnlyWhatIsBeforeIt) {
  Store& store = reopen();
  for (const Nanos horizon : {kEpoch, kEpoch - kHour})
    must(open_node()->change([&](CatalogWriter& writer) { return writer.raise_horizon(horizon); }));
  const auto receipts = store.add_all(std::vector{upload_of({{"old", 1}}, -1), upload_of({{"new", 1}}, 0)});
  EXPECT_TRUE(fails_with(receipts[0], "retention_size"));
  EXPECT_EQ(must(stored_stacks(store)), (Stacks{{"new", 1}}));
  EXPECT_EQ(store.accepted_starts().from, kEpoch);
}

TEST_F(NodesTest, NamesMayBeAnyBytesAndLong) {
  std::mt19937 random(5);
  std::string noise(10'000, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  for (const std::string& name : {std::string("a\0b", 3), std::string("a"), std::string("\xff'\\"), noise}) {
    Upload upload = upload_of({{"a", 1}}, 0);
    upload.series.tenant = name.substr(0, 100);
    upload.series.labels["service_name"] = name;
    must((*this)->add(upload));
    const ServiceKey service{upload.series.tenant, name};
    const std::vector<TreeRow> trees = must(must((*this)->read()).catalog().trees(service));
    EXPECT_TRUE(trees.size() == 1 && trees[0].service == service);
  }
}

TEST_F(PostgresNodesTest, AServiceWaitsOnlyForItsOwnWriters) {
  const std::unique_ptr<Store> node = open_node();
  const std::unique_ptr<CatalogWriter> holder = must((*this)->catalog().write());
  must(holder->lock_trees(kShop));
  Upload other = upload_of({{"a", 1}}, 0);
  other.series.labels["service_name"] = "till";
  must(node->add(other));
  auto waiter = start_until_blocked(*postgres(), [&] { return node->add(upload_of({{"a", 1}}, 0)); });
  must(holder->add_trees(kShop, {}, kEpoch));
  must(holder->commit());
  must(waiter.get());
  EXPECT_EQ(must(must(node->read()).catalog().trees(kShop)).size(), 1U);
}

TEST_F(PostgresNodesTest, ATreeThatAnUploadIsAddingToIsNotRemoved) {
  Store& store = reopen();
  const auto remove_unused = [&] {
    return store.change([](CatalogWriter& writer) { return writer.remove_unused_trees(); });
  };
  must(store.add(upload_of({{"a", 1}}, 0)));
  run_sql("DELETE FROM head");
  const std::unique_ptr<CatalogWriter> upload = must(store.catalog().write());
  const TreeId lines = must(upload->lock_trees(kShop)).at(0).ids.lines;
  auto removal = start_until_blocked(*postgres(), remove_unused);
  must(upload->add_to_head(lines, {}));
  must(upload->commit());
  must(removal.get());
  EXPECT_EQ(must(must(store.read()).tree(lines)).tree.size().nodes, 2U);
  EXPECT_EQ(must(must(store.read()).catalog().trees({})).size(), 1U);

  run_sql("DELETE FROM head");
  must(remove_unused());
  EXPECT_EQ(
      must(must(postgres()->open()->read())->integer("SELECT (SELECT count(*) FROM trees) + count(*) FROM segments")),
      0);
}

TEST_F(PostgresNodesTest, TreesInMemoryDoNotOutliveADatabaseThatHasLostThem) {
  Store& store = reopen();
  must(store.add(upload_of({{"lost;deep", 1}}, 0)));
  const uint64_t era = must(store.catalog().read())->era();
  // As after a restore: the same ids are given again.
  run_sql(R"(TRUNCATE trees, segments, head RESTART IDENTITY; ALTER TABLE ingle_schema RENAME TO replaced;
             CREATE TABLE ingle_schema AS TABLE replaced)");
  must(open_node()->add(upload_of({{"kept", 2}}, 1)));
  EXPECT_EQ(store.add(upload_of({{"lost;deep", 4}}, 2)).error().fault, Fault::kUnavailable);
  must(store.add(upload_of({{"lost;deep", 4}}, 2)));
  const Stacks expected = {{"kept", 2}, {"lost;deep", 4}};
  EXPECT_EQ(must(stored_stacks(store)), expected);
  EXPECT_EQ(must(stored_stacks(*open_node())), expected);
  EXPECT_FALSE(must(store.catalog().write())->check_era(era));
}

}  // namespace
}  // namespace ingle
