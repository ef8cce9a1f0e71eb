#include "query/named_trees.h"

#include "base/testing/results.h"
#include "native/testing/fixtures.h"
#include "query/merge.h"
#include "query/tally.h"
#include "store/local_shelf.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::binary_bytes;
using testing::build_id_of;
using testing::fails_with;
using testing::kEpoch;
using testing::must;
using testing::named_shop_stacks;
using testing::short_stacks;
using testing::Stacks;

Profile shop(const char* build = "gcc", const std::vector<testing::BareStack>& stacks = testing::shop_stacks()) {
  return testing::bare_profile("/opt/shop", build_id_of(build), stacks);
}

class NamedTreesTest : public ::testing::Test {
 protected:
  NamedTreesTest() { restart(); }

  void restart(uint64_t budget = kMiB) {
    library_ =
        std::make_unique<BinaryLibrary>(must(BinaryShelf::open(local_shelf(shelf_.path()))), budget, store_.clock);
    trees_ = std::make_unique<NamedTrees>(*library_, budget);
    store_.reopen().set_namer(*trees_);
  }

  void add(Profile profile, int second = 0) {
    Upload upload = testing::upload_of({}, second);
    upload.profile = std::move(profile);
    must(store_->add(upload));
  }

  Result<StoredBinary> upload(const char* name) {
    return library_->upload(kDefaultTenant, binary_bytes(name), name, "");
  }
  Query ask() { return must(Query::begin(*store_, {.from = kEpoch, .to = kEpoch + kHour})); }

  Stacks stacks(Detail detail = Detail::kFunctions) {
    Query query = ask();
    return short_stacks(must(merge(query, {detail})).profile);
  }

  BinaryLibrary& library() { return *library_; }
  testing::TestStore& store() { return store_; }
  std::vector<std::string> files() const { return must(list_files(shelf_.path())); }
  std::vector<std::string> faults() const { return must(check_binaries(*local_shelf(shelf_.path()))); }

 private:
  testing::TemporaryFolder shelf_;
  testing::TestStore store_;
  std::unique_ptr<BinaryLibrary> library_;
  std::unique_ptr<NamedTrees> trees_;
};

TEST_F(NamedTreesTest, SymbolsApplyFromWhenTheyArriveUntilTheyAreDeleted) {
  add(shop());
  must(upload("gcc-other"));
  must(upload("gcc.stripped"));
  EXPECT_EQ(stacks(), short_stacks(shop()));
  must(upload("gcc.debug"));
  EXPECT_EQ(stacks(), named_shop_stacks(false));
  EXPECT_EQ(stacks(Detail::kLines), named_shop_stacks(true));
  restart(1);
  EXPECT_EQ(stacks(Detail::kLines), named_shop_stacks(true));
  EXPECT_EQ(stacks(), named_shop_stacks(false));
  EXPECT_EQ(must(library().remove(kDefaultTenant, build_id_of("gcc"))), 2U);
  EXPECT_EQ(stacks(), short_stacks(shop()));
}

TEST_F(NamedTreesTest, AReplacedOrDeletedBinaryLeavesMemory) {
  restart(1024 * kMiB);
  const auto find = [&](const char* build) -> std::weak_ptr<const native::Binary> {
    return must(library().find(kDefaultTenant, build_id_of(build)));
  };
  must(upload("gcc-other"));
  must(upload("gcc.stripped"));
  const auto other = find("gcc-other");
  const auto stripped = find("gcc");
  EXPECT_FALSE(stripped.expired());

  must(upload("gcc.debug"));
  const auto whole = find("gcc");
  EXPECT_TRUE(stripped.expired());
  EXPECT_FALSE(whole.expired());

  must(library().remove(kDefaultTenant, build_id_of("gcc")));
  EXPECT_TRUE(whole.expired());
  EXPECT_FALSE(other.expired());
}

TEST_F(NamedTreesTest, LaterStacksAndBuildsAreNamedEachByItsOwn) {
  must(upload("gcc"));
  must(upload("clang"));
  add(shop());
  Stacks expected = stacks();
  add(shop("gcc", {{{0x10ff, 0x1010}, 1}}), 10);
  add(shop("clang", {{{0x480}, 2}}), 20);
  add(shop("gcc-other", {{{0x1050}, 4}}), 30);
  add(testing::profile_of({{"main;f", 8}}), 40);
  expected.insert({{"checkout;puts@plt", 1}, {"total", 2}, {"shop+0x1050", 4}, {"main;f", 8}});
  EXPECT_EQ(stacks(), expected);
}

TEST_F(NamedTreesTest, EachTenantHasItsOwnBinaries) {
  add(shop());
  must(library().upload("blue", binary_bytes("gcc"), "gcc", ""));
  EXPECT_EQ(stacks(), short_stacks(shop()));
  EXPECT_TRUE(library().uploads(kDefaultTenant).empty());
  EXPECT_EQ(must(library().remove(kDefaultTenant, build_id_of("gcc"))), 0U);
  must(upload("gcc"));
  restart();
  EXPECT_EQ(must(library().remove("blue", build_id_of("gcc"))), 1U);
  EXPECT_EQ(stacks(), named_shop_stacks(false));
  EXPECT_EQ(must(library().find("blue", build_id_of("gcc"))), nullptr);
}

TEST_F(NamedTreesTest, OneQuerySeesOneSetOfNames) {
  must(upload("gcc"));
  add(shop());
  Query query = ask();
  EXPECT_EQ(short_stacks(must(merge(query)).profile), named_shop_stacks(false));
  must(library().remove(kDefaultTenant, build_id_of("gcc")));
  const Tallies tallies = must(tally(query, query.type(), {.topic = {{must(Pattern::compile("square"))}}}));
  EXPECT_EQ(tallies.matched.rounded(), 7);
}

TEST_F(NamedTreesTest, ATreeThatGainsBareFramesDuringAQueryKeepsItsNodes) {
  must(upload("gcc"));
  add(testing::profile_of({{"main;f", 8}}));
  Query query = ask();
  must(merge(query));
  add(shop(), 10);
  const Profile profile = must(merge(query)).profile;
  EXPECT_EQ(profile.tree.size(), must(query.snapshot().tree(query.parts()[0].trees.ids.functions)).tree.size());
}

TEST_F(NamedTreesTest, TreesWithNoBareFramesAreNotLookedAt) {
  struct Refusing : TreeNamer {
    Result<std::optional<NamedTree>> name(std::string_view /*tenant*/, TreeIdentity /*id*/, const CallTree& /*stored*/,
                                          Detail /*detail*/, Deadline& /*deadline*/) override {
      return fail(Fault::kUsage, "it was asked");
    }
  } refusing;
  store()->set_namer(refusing);
  add(testing::profile_of({{"main;f", 8}}));
  EXPECT_EQ(stacks(), (Stacks{{"main;f", 8}}));
  add(shop(), 10);
  Query query = ask();
  EXPECT_TRUE(fails_with(merge(query), "it was asked"));
}

TEST_F(NamedTreesTest, AFileThatComesToADebugFolderIsFound) {
  const testing::TemporaryFolder folder;
  must(library().set_folders({folder.path()}));
  add(shop());
  EXPECT_EQ(stacks(), short_stacks(shop()));
  must(write_file(folder / "anything", binary_bytes("gcc.debug")));
  store().clock.set(kEpoch + BinaryLibrary::kFreshFor);
  EXPECT_EQ(stacks(), named_shop_stacks(false));
  EXPECT_TRUE(fails_with(library().set_folders({folder / "missing"}), "does not exist"));
}

TEST_F(NamedTreesTest, ARefusedUploadStoresNothing) {
  std::string ruined = binary_bytes("gcc.zstd");
  for (size_t at = 0; (at = ruined.find("\x28\xb5\x2f\xfd", at)) != std::string::npos;) ruined[at] = 0;
  EXPECT_TRUE(fails_with(library().upload(kDefaultTenant, ruined, "shop", ""), "does not expand"));
  EXPECT_TRUE(fails_with(library().upload(kDefaultTenant, binary_bytes("gcc").substr(0, 9000), "shop", ""), "cut off"));
  EXPECT_TRUE(fails_with(library().upload(kDefaultTenant, binary_bytes("gcc"), "shop", build_id_of("gcc-other")),
                         "its build id is"));
  EXPECT_TRUE(fails_with(upload("gcc.anonymous"), "it has no build id"));
  EXPECT_TRUE(files().empty());
}

TEST_F(NamedTreesTest, AFileThatAddsNothingIsNotStoredAgain) {
  must(upload("gcc"));
  EXPECT_EQ(must(upload("gcc.debug")).name, "gcc");
  EXPECT_EQ(library().uploads(kDefaultTenant).size(), 1U);
}

TEST_F(NamedTreesTest, DamageOnDiskGivesNoNamesAndIsFoundByACheck) {
  add(shop());
  must(upload("gcc"));
  EXPECT_TRUE(faults().empty());
  must(write_file(files()[0], binary_bytes("gcc-other")));
  ASSERT_EQ(faults().size(), 1U);
  EXPECT_NE(faults()[0].find(".elf is damaged"), std::string::npos);
  EXPECT_EQ(stacks(), short_stacks(shop()));
}

TEST_F(NamedTreesTest, AnUnfinishedUploadIsNoFaultAndGoesAtTheNextStart) {
  must(upload("gcc"));
  must(write_file(files()[1], ""));
  EXPECT_TRUE(faults().empty());
  restart();
  EXPECT_TRUE(files().empty());
}

}  // namespace
}  // namespace ingle
