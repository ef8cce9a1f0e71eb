#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <future>

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "store/remote_reads.h"
#include "store/s3/object_reader.h"
#include "store/testing/noise.h"

namespace ingle::s3 {
namespace {

using testing::fails_with;
using testing::must;

class S3Cache : public ::testing::Test {
 protected:
  S3Cache() { restart(); }

  void restart(uint64_t budget = 64 * kMiB) {
    fetcher_.reset();
    cache_.emplace(folder(), budget, nullptr);
    fetcher_.emplace(*cache_, [this](const std::string& /*object*/, ByteRange range) -> Result<std::string> {
      ++requests_;
      const std::lock_guard wait(gate_);
      return object_.substr(std::min(object_.size(), range.offset), range.size);
    });
  }

  Result<std::string> read(uint64_t offset, uint64_t size, Patience patience = Patience::kFull) {
    std::string bytes;
    INGLE_TRY(object_reader(*fetcher_, "packs/a", patience)->read(offset, size, bytes));
    return bytes;
  }

  // How many requests it takes, and that it gives the right bytes.
  int cost_of_reading(uint64_t offset, uint64_t size) {
    EXPECT_TRUE(must(read(offset, size)) == object_.substr(offset, size)) << offset << " " << size;
    return requests_.exchange(0);
  }
  int cost_of_block(uint64_t index) { return cost_of_reading(index * kBlockBytes, kBlockBytes); }

  std::string folder() const { return parent_ / "cache"; }
  std::vector<std::string> files() const { return must(list_files(folder())); }
  uint64_t disk_bytes() const {
    uint64_t bytes = 0;
    for (const std::string& path : files()) bytes += file_size(path).value_or(0);
    return bytes;
  }

  testing::TemporaryFolder parent_;
  const std::string object_ = testing::noise(10 * kMiB + 5000);
  std::atomic<int> requests_ = 0;
  std::mutex gate_;
  std::optional<BlockCache> cache_;
  std::optional<Fetcher> fetcher_;
};

TEST_F(S3Cache, FetchesOnceAlsoAcrossARestart) {
  EXPECT_EQ(cost_of_reading(0, object_.size()), 3);
  EXPECT_EQ(cost_of_reading(0, object_.size()), 0);
  restart();
  EXPECT_EQ(cost_of_reading(0, object_.size()), 0);
  EXPECT_TRUE(fails_with(read(object_.size() - 1, 2), "cut off"));
  EXPECT_TRUE(fails_with(read(object_.size() + kBlockBytes, 2), "cut off"));
}

TEST_F(S3Cache, KeepsWhatWasUsedLastWithinItsBudget) {
  restart(kMiB);
  cost_of_block(0);
  for (uint64_t index = 1; index < 30; ++index) {
    EXPECT_EQ(cost_of_block(index), 1);
    EXPECT_EQ(cost_of_block(0), 0);
    EXPECT_LE(disk_bytes(), kMiB);
  }
  EXPECT_EQ(cost_of_block(1), 1);

  must(write_file(folder() + "/notes.txt", "not ours"));
  restart(0);
  EXPECT_EQ(files(), std::vector{folder() + "/notes.txt"});
  EXPECT_EQ(cost_of_block(0), 1);
  EXPECT_EQ(cost_of_block(0), 0);
}

TEST_F(S3Cache, FetchesAgainWhatIsDamagedOrGone) {
  cost_of_reading(0, 4 * kBlockBytes);
  const std::vector<std::string> paths = files();
  std::string flipped = must(read_file(paths[0], kMiB));
  flipped[70'000] ^= 1;
  must(write_file(paths[0], flipped));
  must(write_file(paths[1], must(read_file(paths[3], kMiB))));
  std::filesystem::resize_file(paths[2], 5000);
  remove_file(paths[3]);
  for (const int cost : {1, 0}) {
    for (uint64_t index = 0; index < 4; ++index) EXPECT_EQ(cost_of_block(index), cost) << index;
  }
  std::filesystem::remove_all(folder());
  EXPECT_EQ(cost_of_block(0), 1);
  EXPECT_EQ(files().size(), 1);
  EXPECT_EQ(cost_of_reading(kBlockBytes, 3 * kBlockBytes), 1);
}

// A limit on the size of files makes writes fail halfway, as a full disk does.
TEST_F(S3Cache, UsesMemoryWhileTheDiskIsFull) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{kBlockBytes / 2, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::vector costs = {cost_of_block(0), cost_of_block(0)};
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(costs, (std::vector{1, 0}));
  EXPECT_TRUE(files().empty());
  cost_of_block(1);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(S3Cache, JoinsNeighboursInOneRequest) {
  std::vector<ByteRange> ranges;
  for (const uint64_t index : {60, 0, 2, 5, 5, 61, 6}) ranges.push_back({index * kBlockBytes + 7, 100});
  fetcher_->prefetch("packs/a", ranges);
  int requests = 0;
  for (const ByteRange& range : ranges) requests += cost_of_reading(range.offset, range.size);
  EXPECT_EQ(requests, 2);
}

TEST_F(S3Cache, ReadsAheadOfASteadyReader) {
  restart(1024 * kMiB);
  const std::unique_ptr<ShelfReader> reader = object_reader(*fetcher_, "packs/a", Patience::kFull);
  std::string bytes;
  for (uint64_t at = 0; at + 1000 < object_.size(); at += 20'000) must(reader->read(at, 1000, bytes));
  EXPECT_LE(requests_, 6);
}

TEST_F(S3Cache, AnImpatientReaderOnlySetsTheFetchingOff) {
  std::unique_lock closed(gate_);
  EXPECT_TRUE(is_not_at_hand(read(0, 10, Patience::kNone)));
  EXPECT_TRUE(is_not_at_hand(read(0, 10, Patience::kBrief)));
  closed.unlock();
  EXPECT_EQ(cost_of_reading(0, 10), 1);
  EXPECT_EQ(must(read(0, 10, Patience::kNone)), object_.substr(0, 10));
}

TEST_F(S3Cache, GivesTheRightBytesToManyReadersOfASmallCache) {
  restart(kMiB);
  const auto read_at_random = [&](unsigned seed) {
    std::mt19937 random(seed);
    const std::unique_ptr<ShelfReader> reader = object_reader(*fetcher_, "packs/a", Patience::kFull);
    std::string bytes;
    for (int i = 0; i < 100; ++i) {
      const uint64_t offset = object_.size() - random() % (2 * kMiB);
      const uint64_t size = std::min<uint64_t>(object_.size() - offset, random() % (1 << random() % 20));
      if (random() % 4 == 0) fetcher_->prefetch("packs/a", {{offset, size}});
      if (random() % 30 == 0) reader->forget_copies();
      must(reader->read(offset, size, bytes));
      ASSERT_TRUE(bytes == object_.substr(offset, size)) << seed << " " << i;
    }
  };
  std::vector<std::future<void>> readers;
  for (const unsigned seed : {1, 2, 3, 4}) readers.push_back(std::async(std::launch::async, read_at_random, seed));
  for (std::future<void>& reader : readers) reader.get();
  fetcher_.reset();
  EXPECT_LE(disk_bytes(), kMiB);
}

}  // namespace
}  // namespace ingle::s3
