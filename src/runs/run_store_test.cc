// The routes are tested from outside, in tests/e2e. This is what cannot be seen from there.
#include "runs/run_store.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "runs/blob_files.h"
#include "runs/sqlite/backup.h"
#include "runs/sqlite/catalog.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"

namespace ingle::runs {
namespace {

using testing::fails_with;
using testing::must;

std::string body_with(const std::string& tests) {
  return R"({"format_version":"5","machine":{"name":"m"},"commit":{"value":"c"},"tests":[)" + tests + "]}";
}

struct Stores {
  std::string add(const std::string& tests) { return std::get<Run>(must(runs.submit(suite, body_with(tests)))).uuid; }

  testing::TemporaryFolder folder;
  ingle::Backend profiles = must(open_folder(folder.path()));
  Metrics metrics;
  RunStore runs{must(open_runs(folder.path())), system_clock(), metrics};
  SuiteKey suite{"nts"};
};

TEST(RunStore, RunsTakeNothingFromARetentionBySizeAndGiveTheirRoomBack) {
  Stores stores;
  const auto sizes = [&] {
    must(stores.profiles.catalog->shrink());
    return std::pair(stores.profiles.catalog->disk_bytes(), *file_size(sqlite::head_path(stores.folder.path())));
  };
  const auto [counted, on_disk] = sizes();
  std::string tests = R"({"name":"last"})";
  for (int i = 0; i < 2000; ++i) tests += fmt::format(R"(,{{"name":"{}","hash":"{:400}"}})", i, i);
  const std::string run = stores.add(tests);
  EXPECT_EQ(sizes().first, counted);
  EXPECT_GT(sizes().second, on_disk + 800'000);
  must(stores.runs.remove(stores.suite, run));
  EXPECT_EQ(sizes().first, counted);
  EXPECT_LT(sizes().second, on_disk + 80'000);
}

TEST(RunStore, TenantsShareNothing) {
  Stores stores;
  const std::string run = stores.add(R"({"name":"t","profile":"Ag=="})");
  Catalog& catalog = stores.runs.catalog();
  const SuiteKey other{"nts", "other"};
  EXPECT_TRUE(must(catalog.suites("other")).empty());
  must(stores.runs.submit(other, body_with("")));
  EXPECT_TRUE(fails_with(catalog.run(other, run), "no run"));
  EXPECT_TRUE(fails_with(catalog.profile(other, must(catalog.profiles(stores.suite, run))[0].uuid), "no profile"));
}

TEST(RunStore, AProfileThatIsDeletedUnderItsReaderIsNotStored) {
  Stores stores;
  const std::string run = stores.add(R"({"name":"t","profile":"Ag=="})");
  const ProfileRow profile = must(stores.runs.catalog().profiles(stores.suite, run))[0];
  must(stores.runs.remove(stores.suite, run));
  EXPECT_EQ(stores.runs.code(profile, "f").error().fault, kNotStored);
  EXPECT_TRUE(fails_with(stores.runs.index(profile), "has been deleted"));
}

TEST(RunStore, APageOfLargeSamplesEndsEarlyAndLosesNone) {
  Stores stores;
  const std::string run =
      stores.add(fmt::format(R"({{"name":"t","log":"{:6000000}","n":[0,1,2,3,4,5,6]}},{{"name":"u","n":7}})", ""));
  Paging paging;
  int64_t seen = 0;
  do {
    const Page<Sample> page = must(stores.runs.catalog().samples(stores.suite, run, "", paging));
    EXPECT_LE(page.items.size(), 3);
    for (const Sample& sample : page.items) EXPECT_EQ(std::get<int64_t>(sample.metrics.at("n")), seen++);
    paging.after = page.next;
  } while (paging.after);
  EXPECT_EQ(seen, 8);
}

TEST(BlobFiles, ASweepSparesAFileThatIsBeingSubmitted) {
  const testing::TemporaryFolder folder;
  const ingle::Backend profiles = must(open_folder(folder.path()));
  const Backend backend = must(open_runs(folder.path()));
  BlobFiles files(*backend.catalog, *backend.shelf);
  {
    BlobFiles::Draft draft(files, BlobFiles::kBlobs);
    must(draft.write(std::vector<std::string>{"blob"}));
    must(files.sweep());
    EXPECT_EQ(must(backend.shelf->list()), std::vector{draft.name()});
  }
  while (!must(files.sweep())) continue;  // Its own thread may be at the same work.
  EXPECT_TRUE(must(backend.shelf->list()).empty());
}

TEST(Backup, CopiesAFolderThatIsOlderThanRuns) {
  const testing::TemporaryFolder folder;
  must(open_folder(folder / "old"));
  must(copy_folder(folder / "old", folder / "copy", {}, {blobs_to_copy()}));
  EXPECT_TRUE(must(verify_runs(folder / "copy")).faults.empty());
  EXPECT_TRUE(must(must(open_runs(folder / "copy")).catalog->suites(kDefaultTenant)).empty());
}

TEST(Backup, CopiesOnlyFinishedBinaries) {
  const testing::TemporaryFolder folder;
  must(open_folder(folder / "data"));
  must(make_folder(folder / "data/binaries"));
  for (const std::string name : {"a.elf", "a.info", "b.elf"})
    must(write_file(folder / ("data/binaries/" + name), name));
  must(copy_folder(folder / "data", folder / "copy"));
  EXPECT_EQ(must(list_files(folder / "copy/binaries")),
            (std::vector{folder / "copy/binaries/a.elf", folder / "copy/binaries/a.info"}));
}

}  // namespace
}  // namespace ingle::runs
