#include "native/local_binaries.h"

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "native/testing/fixtures.h"
#include "profile/profile_builder.h"

namespace ingle::native {
namespace {

using testing::bare_profile;
using testing::build_id_of;
using testing::fails_with;
using testing::must;
using testing::named_shop_stacks;
using testing::shop_stacks;
using testing::short_stacks;
using testing::Stacks;

class LocalBinariesTest : public ::testing::Test {
 protected:
  // Copies a fixture, and returns the copy's path.
  std::string put(const std::string& fixture, const std::string& name) {
    std::string path = folder_ / name;
    must(make_folder(path.substr(0, path.rfind('/'))));
    must(write_file(path, testing::binary_bytes(fixture)));
    return path;
  }

  Profile profile(const std::string& build_id = build_id_of("gcc")) const {
    return bare_profile(folder_ / "bin/shop", build_id, shop_stacks());
  }

  std::string path(const std::string& name) const { return folder_ / name; }

 private:
  testing::TemporaryFolder folder_;
};

Result<Profile> named(Profile profile, const BinarySearch& search = {}) {
  INGLE_ASSIGN(const auto binaries, LocalBinaries::open(search));
  INGLE_ASSIGN(profile, binaries->symbolize(std::move(profile)));
  INGLE_TRY(binaries->check_all_used());
  return profile;
}

using Leaves = std::vector<std::pair<std::string, uint64_t>>;

// As `perf script` gives them: a name and an address, and no line.
Profile profile_of_leaves(const Leaves& leaves, uint64_t mapping_size) {
  ProfileBuilder out;
  TreeBuilder& tree = out.tree();
  const size_t column = out.samples().add_column({"cpu", "nanoseconds"});
  const MappingId mapping = tree.intern(Mapping{.file = tree.intern("/opt/shop"), .size = mapping_size});
  for (const auto& [name, offset] : leaves) {
    const FrameId frame = tree.intern(Frame{.name = tree.intern(name), .mapping = mapping, .offset = offset});
    out.samples().add(out.samples().row({tree.child(kRoot, frame)}), column, int64_t{1});
  }
  return std::move(out).finish();
}

TEST_F(LocalBinariesTest, AGivenFileIsMatchedByItsBuildIdWhateverItsName) {
  const Profile result = must(named(profile(), {{put("gcc.debug", "other-name")}}));
  EXPECT_EQ(short_stacks(result), named_shop_stacks(true));
  EXPECT_TRUE(result.warnings.empty());
}

TEST_F(LocalBinariesTest, AnotherBuildIsRefusedWithBothIds) {
  for (const char* name : {"shop", "till"}) {
    const Result<Profile> result = named(profile(), {{put("gcc-other", name)}});
    EXPECT_TRUE(fails_with(result, "has the build id " + build_id_of("gcc-other")));
    EXPECT_TRUE(fails_with(result, "bin/shop has " + build_id_of("gcc")));
  }
  EXPECT_TRUE(fails_with(named(profile(), {{put("gcc.anonymous", "shop")}}), "has no build id, but"));
}

TEST_F(LocalBinariesTest, TheRecordedPathIsUsedOnlyWithTheSameBuildId) {
  put("gcc-other", "bin/shop");
  EXPECT_EQ(short_stacks(must(named(profile()))), short_stacks(profile()));
  put("gcc", "bin/shop");
  EXPECT_EQ(short_stacks(must(named(profile()))), named_shop_stacks(true));
  EXPECT_EQ(short_stacks(must(named(profile("")))), short_stacks(profile()));
}

TEST_F(LocalBinariesTest, AFolderIsSearchedByLayoutAndByContent) {
  const std::string id = build_id_of("gcc");
  put("gcc.debug", "layout/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug");
  put("gcc.zstd", "tree/a/b/anything");
  put("gcc-other", "wrong/shop");
  put("gcc-other", "wrong/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug");
  for (const char* folder : {"layout", "tree"})
    EXPECT_EQ(short_stacks(must(named(profile(), {{}, {path(folder)}}))), named_shop_stacks(true)) << folder;
  EXPECT_EQ(short_stacks(must(named(profile(), {{}, {path("wrong")}}))), short_stacks(profile()));
  EXPECT_TRUE(fails_with(named(profile(), {{}, {path("missing")}}), "is no folder"));
}

TEST_F(LocalBinariesTest, WithNoBuildIdAGivenFileIsTakenWithAWarningIfItFits) {
  const Profile result = must(named(profile(""), {{put("gcc", "shop")}}));
  EXPECT_EQ(short_stacks(result), named_shop_stacks(true));
  ASSERT_EQ(result.warnings.size(), 1U);
  EXPECT_NE(result.warnings[0].find("taken on your word"), std::string::npos);
  EXPECT_TRUE(fails_with(named(profile(""), {{put("clang", "shop")}}), "5 of the profile's 5 addresses are outside"));
  EXPECT_TRUE(fails_with(named(profile(""), {{put("gcc", "a"), put("gcc-other", "b")}}), "give only one"));
  EXPECT_TRUE(
      fails_with(named(profile_of_leaves({{"checkout", 0x1050}}, 0), {{put("gcc", "shop")}}), "at 0x1050 it has"));
}

TEST_F(LocalBinariesTest, FramesThatHaveOnlyNamesGainLinesAndInlinedFunctions) {
  const Profile result = must(named(profile_of_leaves({{"shop::total", 0x1050}}, 0), {{put("gcc", "shop")}}));
  EXPECT_EQ(short_stacks(result), (Stacks{{"total:15;taxed:9;square:6", 1}}));
}

TEST_F(LocalBinariesTest, WithNoMemoryMapNamesTellWhereEachProcessLoadedIt) {
  const Leaves leaves = {{"shop::total", 0x55d000001050}, {"[shop]", 0x55d0000010e4}, {"shop::total", 0x561234568067}};
  const Profile result = must(named(profile_of_leaves(leaves, UINT64_MAX), {{put("gcc", "shop")}}));
  EXPECT_EQ(short_stacks(result), (Stacks{{"total:15;taxed:9;square:6", 1}, {"checkout:28", 1}, {"total:14", 1}}));
  const Profile nameless = profile_of_leaves({{"[shop]", 0x55d000001050}}, UINT64_MAX);
  EXPECT_TRUE(fails_with(named(nameless, {{put("gcc", "shop")}}), "give perf.data itself"));
  const Profile fixed = profile_of_leaves({{"[shop]", 0x401020}}, UINT64_MAX);
  EXPECT_EQ(short_stacks(must(named(fixed, {{put("gcc-fixed", "shop")}}))), (Stacks{{"total:14", 1}}));
}

TEST_F(LocalBinariesTest, NamesCanBeTakenOffAgain) {
  const Profile result = must(named(profile(), {{put("gcc", "shop")}}));
  EXPECT_EQ(short_stacks(without_native_names(result)), short_stacks(profile()));
  EXPECT_EQ(short_stacks(must(named(result, {{path("shop")}}))), named_shop_stacks(true));
}

}  // namespace
}  // namespace ingle::native
