#include "collect/forward/spool.h"

#include <sys/resource.h>

#include <random>

#include "base/limits.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"

namespace ingle {
namespace {

using testing::must;

class SpoolTest : public ::testing::Test {
 protected:
  Spool& reopen(uint64_t blocks) {
    spool_.reset();
    spool_ = must(Spool::open(folder_.path(), blocks * Spool::kBlockBytes, metrics_));
    return *spool_;
  }

  std::string all() { return spool_->oldest(SIZE_MAX, UINT64_MAX).bytes; }
  std::vector<std::string> files() const { return must(list_files(folder_.path())); }
  bool counted(std::string_view line) const { return metrics_.text().find(line) != std::string::npos; }

 private:
  testing::TemporaryFolder folder_;
  Metrics metrics_;
  std::unique_ptr<Spool> spool_;
};

TEST_F(SpoolTest, TouchesTheDiskOnlyWhenTheServerIsAway) {
  Spool& spool = reopen(10);
  must(spool.add("a"));
  EXPECT_TRUE(files().empty());
  spool.set_server_keeps_up(false);
  must(spool.add("b"));
  EXPECT_EQ(files().size(), 2U);

  spool.set_server_keeps_up(true);
  must(spool.add("c"));
  const Spool::Batch batch = spool.oldest(2, kMiB);
  EXPECT_EQ(batch.bytes, "ab");
  spool.remove(batch);
  EXPECT_EQ(all(), "c");
  spool.remove(spool.oldest(2, 1));
  must(spool.add("d"));
  EXPECT_TRUE(files().empty());
}

TEST_F(SpoolTest, WhatOverflowsMemoryGoesToDisk) {
  Spool& spool = reopen(10);
  must(spool.add(std::string(Spool::kMemoryBytes, 'a')));
  must(spool.add("b"));
  EXPECT_EQ(files().size(), 1U);
  EXPECT_EQ(spool.oldest(2, kMiB).count, 1U);
}

TEST_F(SpoolTest, WhenFullDropsTheOldestAndCountsThem) {
  Spool& spool = reopen(3);
  for (const char* entry : {"a", "b", "c", "d"}) must(spool.add(entry));
  const Spool::Batch under_way = spool.oldest(2, kMiB);
  spool.set_server_keeps_up(false);
  must(spool.add("e"));
  EXPECT_TRUE(testing::fails_with(spool.add(std::string(3 * Spool::kBlockBytes, 'x')), "does not fit"));
  spool.remove(under_way);
  EXPECT_EQ(all(), "cde");
  EXPECT_TRUE(counted("ingle_spool_dropped_profiles_total{reason=\"full\"} 3\n"));
  reopen(2);
  EXPECT_EQ(all(), "de");
}

TEST_F(SpoolTest, ADamagedFileCostsOnlyItself) {
  for (const char* entry : {"a", "b", "c", "d"}) must(reopen(10).add(entry));
  reopen(10);
  const std::vector<std::string> paths = files();
  must(write_file(paths[0], ""));
  must(write_file(paths[2], must(read_file(paths[2], kMiB)) + "x"));
  must(write_file(paths[0] + ".txt", "not ours"));
  reopen(10);
  EXPECT_EQ(all(), "bd");
  EXPECT_TRUE(counted("{reason=\"damaged\"} 2\n"));
  EXPECT_EQ(files().size(), 3U);
}

// The missing file comes first, since UBSan needs a pipe the first time that it checks each type on this path.
TEST_F(SpoolTest, PassesOverAMissingFileButWaitsForDescriptors) {
  for (const char* entry : {"a", "b", "c"}) must(reopen(10).add(entry));
  reopen(10);
  remove_file(files().front());
  EXPECT_EQ(all(), "bc");

  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{0, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  const std::string meanwhile = all();
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  EXPECT_EQ(meanwhile, "");
  EXPECT_EQ(all(), "bc");
}

TEST_F(SpoolTest, KeepsInMemoryWhatItHasNoDescriptorToWrite) {
  Spool& spool = reopen(10);
  must(spool.add("a"));
  EXPECT_FALSE(read_file("/no/such/file", 1));  // For UBSan, as above.

  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{0, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  spool.set_server_keeps_up(false);
  const Status added = spool.add("b");
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  EXPECT_TRUE(added);
  EXPECT_TRUE(files().empty());

  must(spool.add("c"));
  EXPECT_EQ(all(), "abc");
  reopen(10);
  EXPECT_EQ(all(), "abc");
  EXPECT_FALSE(counted("unwritable"));
}

TEST_F(SpoolTest, KeepsOrderThroughOutagesAndRestarts) {
  std::mt19937 random(10);
  Spool* spool = &reopen(1000);
  std::string added;
  std::string delivered;
  for (int step = 0; step < 400; ++step) {
    const auto choice = random() % 10;
    if (choice < 5) {
      const std::string entry = std::to_string(step) + ",";
      added += entry;
      must(spool->add(entry));
    } else if (choice < 8) {
      const Spool::Batch batch = spool->oldest(1 + random() % 4, kMiB);
      delivered += batch.bytes;
      spool->remove(batch);
    } else if (choice < 9) {
      spool->set_server_keeps_up(random() % 2 == 0);
    } else {
      spool = &reopen(1000);
    }
    EXPECT_EQ(spool->contents().disk_bytes, files().size() * Spool::kBlockBytes);
  }
  EXPECT_EQ(delivered + all(), added);
}

}  // namespace
}  // namespace ingle
