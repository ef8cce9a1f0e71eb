#include "formats/perf/local_names.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "profile/profile_builder.h"

namespace ingle::perf {
namespace {

using namespace std::string_literals;
using testing::must;

class LocalNamesTest : public ::testing::Test {
 protected:
  LocalNamesTest() {
    const std::string other_note = "\4\0\0\0\1\0\0\0\3\0\0\0Xen\0x\0\0\0"s;
    put("sys/kernel", "notes", other_note + "\4\0\0\0\2\0\0\0\3\0\0\0GNU\0\xAB\xCD\0\0"s);
    put("sys/module/snd_pcm/notes", ".note.gnu.build-id", "\4\0\0\0\1\0\0\0\3\0\0\0GNU\0\xEF\0\0\0"s);
    put("proc", "modules", "other 10 0 - Live 0x8000\nsnd_pcm 4096 1 snd, Live 0x9000 (E)\n");
    put("proc", "kallsyms",
        "1000 T _text\n1100 T _stext\n1200 t schedule\n1280 d data\n1300 T vfs_read\n9040 t play\t[snd_pcm]\n");
  }

  void put(const std::string& folder, const std::string& name, const std::string& content) {
    must(make_folder(root_ / folder));
    must(write_file(root_ / folder + '/' + name, content));
  }

  std::string name_of(std::string_view file, std::string_view build_id, uint64_t offset) {
    ProfileBuilder builder;
    TreeBuilder& tree = builder.tree();
    const Frame frame{.mapping = tree.intern(Mapping{tree.intern(file), tree.intern(build_id)}), .offset = offset};
    builder.samples().row({tree.child(kRoot, tree.intern(frame))});
    const Profile named = LocalNames(root_.path()).apply(std::move(builder).finish());
    return std::string(named.tree.text(named.tree.frame_of(named.samples[0].node).name));
  }

  std::string path_of(const std::string& name) const { return root_ / name; }

 private:
  testing::TemporaryFolder root_;
};

TEST_F(LocalNamesTest, NamesOnlyTheKernelThatIsRunning) {
  EXPECT_EQ(name_of("[kernel.kallsyms]", "abcd", 0x2ff), "schedule");
  EXPECT_EQ(name_of("[kernel.kallsyms]_stext", "abcd", 0x2ff), "vfs_read");
  EXPECT_EQ(name_of("[kernel.kallsyms]", "abce", 0x2ff), "");
  EXPECT_EQ(name_of("[kernel.kallsyms]", "", 0x2ff), "");
  EXPECT_EQ(name_of("/lib/modules/6.1/snd-pcm.ko.xz", "ef", 0x44), "play");
  EXPECT_EQ(name_of("[snd_pcm]", "abcd", 0x44), "");
  put("proc", "kallsyms", "0000 T _text\n0000 t schedule\n");
  EXPECT_EQ(name_of("[kernel.kallsyms]", "abcd", 0x2ff), "");
}

TEST_F(LocalNamesTest, NamesAJitsCodeByTheLastLineThatHoldsIt) {
  put("tmp", "perf-7.map", "100 80 old\r\nnonsense\n\n0x0140 0x10 JS:*add /app.js:1\n200 10 _Z3foov\n300 ");
  EXPECT_EQ(name_of("/tmp/perf-7.map", "", 0x14f), "JS:*add /app.js:1");
  EXPECT_EQ(name_of("/tmp/perf-7.map", "", 0x150), "old");
  EXPECT_EQ(name_of("/tmp/perf-7.map", "", 0x180), "");
  EXPECT_EQ(name_of("/tmp/perf-7.map", "", 0x200), "foo()");
}

TEST_F(LocalNamesTest, ReadsNoOtherFileAsAJitsMap) {
  put("tmp", "perf-secret.map", "100 80 secret\n");
  ASSERT_EQ(symlink("perf-secret.map", path_of("tmp/perf-8.map").c_str()), 0);
  EXPECT_EQ(name_of("/tmp/perf-8.map", "", 0x100), "");
  EXPECT_EQ(name_of("/tmp/perf-secret.map", "", 0x100), "");
}

}  // namespace
}  // namespace ingle::perf
