#include "sources/sources.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/gzip.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "profile/profile_builder.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

class Sources : public ::testing::Test {
 protected:
  std::string path(size_t number) const { return folder_ / fmt::format("{:03}", number); }

  void add(const std::string& bytes) {
    must(write_file(path(files_.size()), bytes));
    files_.push_back(bytes);
  }

  void add_pprof(int count) {
    for (; count > 0; --count) {
      add(std::string(Gzip().compress(write_pprof(testing::profile_of(testing::random_stacks(random_, 30))))));
    }
  }

  Result<Profile> load(const ShowProgress& show = {}) const { return load_sources({folder_.path()}, {}, show); }

  Profile one_by_one() const {
    ProfileBuilder sum;
    for (const std::string& bytes : files_) must(sum.add(must(read_profile(bytes, {}))));
    return std::move(sum).finish();
  }

  uint64_t bytes() const {
    uint64_t sum = 0;
    for (const std::string& file : files_) sum += file.size();
    return sum;
  }

 private:
  testing::TemporaryFolder folder_;
  std::vector<std::string> files_;
  std::mt19937 random_{4};
};

TEST_F(Sources, AddUpInTheOrderGiven) {
  add_pprof(60);
  EXPECT_EQ(write_pprof(must(load())), write_pprof(one_by_one()));
}

TEST_F(Sources, MayBeInSeveralFormats) {
  add_pprof(5);
  add("main;work 3\n");
  add_pprof(5);
  EXPECT_EQ(write_pprof(must(load())), write_pprof(one_by_one()));
}

TEST_F(Sources, TheFirstBadOneIsNamed) {
  add_pprof(20);
  add(write_pprof(testing::profile_of({{"a", 1}})).substr(0, 20));
  add("");
  add_pprof(20);
  EXPECT_TRUE(fails_with(load(), path(20) + ": as pprof: "));
  EXPECT_TRUE(fails_with(load_sources({path(0), path(99), path(20)}, {}), "cannot read " + path(99)));
}

TEST_F(Sources, OneThatDoesNotAddUpIsNamed) {
  add_pprof(2);
  add(write_pprof(testing::profile_of({{"a", 1}}, {"cpu", "bytes"})));
  EXPECT_TRUE(fails_with(load(), path(2) + ": \"cpu\" is in \"bytes\""));
}

TEST_F(Sources, ProgressCountsEveryByte) {
  add_pprof(30);
  Progress last;
  must(load([&](const Progress& progress) {
    EXPECT_GE(progress.done, last.done);
    last = progress;
  }));
  EXPECT_EQ(last.done, bytes());
  EXPECT_EQ(last.total, bytes());
}

TEST_F(Sources, WarningsNameTheirFilesAndStayFew) {
  const auto with_bad_lines = [](int count) {
    std::string text;
    for (int i = 0; i < 100; ++i) text += i > 0 && i <= count ? "main;lost\n" : "main;work 1\n";
    return text;
  };
  add(with_bad_lines(0));
  for (int i = 0; i < 3; ++i) add(with_bad_lines(1));
  for (int count = 2; count <= 15; ++count) add(with_bad_lines(count));
  const std::vector<std::string> warnings = must(load()).warnings;
  ASSERT_EQ(warnings.size(), 11U);
  EXPECT_TRUE(warnings[0].starts_with(path(1) + " and 2 more: ")) << warnings[0];
  EXPECT_TRUE(warnings[1].starts_with(path(4) + ": ")) << warnings[1];
  EXPECT_TRUE(warnings[10].starts_with("and 5 more like these")) << warnings[10];
}

}  // namespace
}  // namespace ingle
