#include "base/files.h"

#include <unistd.h>

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

TEST(Files, WriteReadAndList) {
  const testing::TemporaryFolder folder;
  must(make_folder(folder / "b/.git"));
  for (const char* name : {"b/x", "a", ".hidden", "b/.git/config"}) must(write_file_durably(folder / name, name));
  EXPECT_EQ(must(list_files(folder.path())), (std::vector<std::string>{folder / "a", folder / "b/x"}));
  EXPECT_EQ(must(read_file(folder / "b/x", 3)), "b/x");
  EXPECT_TRUE(fails_with(read_file(folder / "b/x", 2), "over the limit of 2 bytes"));
  EXPECT_TRUE(fails_with(read_file(folder / "c", 9), "/c: No such file"));
  EXPECT_TRUE(fails_with(write_file(folder / "c/d", ""), "/c/d: No such file"));
}

TEST(Files, AnEndlessInputStopsAtTheLimit) {
  EXPECT_TRUE(fails_with(read_file("/dev/zero", 100'000), "over the limit"));
}

TEST(Files, ALinkIsWrittenThrough) {
  const testing::TemporaryFolder folder;
  ASSERT_EQ(symlink("real", (folder / "link").c_str()), 0);
  must(write_file(folder / "link", "text"));
  EXPECT_EQ(must(read_file(folder / "real", 9)), "text");
}

TEST(Files, AFolderHasOneOwner) {
  const testing::TemporaryFolder folder;
  {
    const Descriptor first = must(own_folder(folder.path()));
    EXPECT_TRUE(fails_with(own_folder(folder.path()), "another ingle is using"));
  }
  EXPECT_TRUE(own_folder(folder.path()));
}

}  // namespace
}  // namespace ingle
