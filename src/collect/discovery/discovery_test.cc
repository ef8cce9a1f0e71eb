#include "collect/discovery/discovery.h"

#include <chrono>

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

using Urls = std::vector<std::string>;

class DiscoveryTest : public ::testing::Test {
 protected:
  Status apply(const std::string& jobs, const std::string& limits = "{}") {
    return discovery_.apply(
        must(parse_config("scrape_configs: [" + jobs + "]\nlimits: " + limits, {.config_file = folder_ / "c.yaml"})));
  }

  void write(const std::string& name, std::string_view text) { must(write_file(folder_ / name, text)); }

  // Whether this comes to be the last list published.
  bool publishes(const Urls& urls) {
    std::unique_lock lock(mutex_);
    return published_.wait_for(lock, std::chrono::seconds(90), [&] { return lists_.back() == urls; });
  }

  // Those since the last call.
  std::vector<Urls> take_lists() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lists_, {});
  }

  std::string metrics() const { return metrics_.text(); }

 private:
  void record(const std::vector<Target>& targets) {
    const std::lock_guard lock(mutex_);
    lists_.emplace_back();
    for (const Target& target : targets) lists_.back().push_back(target.url);
    published_.notify_all();
  }

  testing::TemporaryFolder folder_;
  Metrics metrics_;
  std::mutex mutex_;
  std::condition_variable published_;
  std::vector<Urls> lists_;
  Discovery discovery_{[this](const std::vector<Target>& targets) { record(targets); }, metrics_};
};

TEST_F(DiscoveryTest, TargetsPastTheLimitAreLeftOut) {
  write("1.yml", "- targets: [a:1, b:1, c:1]");
  must(apply("{job_name: j, static_configs: [{targets: [a:1]}], file_sd_configs: [{files: [1.yml]}]}",
             "{max_targets: 2}"));
  EXPECT_TRUE(publishes({"http://a:1", "http://b:1"}));
}

TEST_F(DiscoveryTest, TargetsWithTheSameLabelsCountOnce) {
  write("1.yml", "- targets: [a:1, b:1, b:1]");
  write("2.json", R"([{"targets": ["b:1", "c:1"]}])");
  must(apply("{job_name: j, static_configs: [{targets: [a:1]}], file_sd_configs: [{files: ['*.yml', '*.json']}]}"));
  EXPECT_TRUE(publishes({"http://a:1", "http://b:1", "http://c:1"}));
  EXPECT_NE(metrics().find("ingle_discovery_targets{scrape_job=\"j\",mechanism=\"file\"} 2\n"), std::string::npos);

  must(apply(""));
  EXPECT_EQ(take_lists().back(), Urls());
  EXPECT_NE(metrics().find("ingle_discovery_targets{scrape_job=\"j\",mechanism=\"file\"} 0\n"), std::string::npos);
}

TEST_F(DiscoveryTest, AReloadNeverLosesTheTargetsOfASourceThatStays) {
  write("stays.yml", "- targets: [a:1]");
  write("goes.yml", "- targets: [b:1]");
  must(apply("{job_name: j, file_sd_configs: [{files: [stays.yml]}, {files: [goes.yml]}]}"));
  ASSERT_TRUE(publishes({"http://a:1", "http://b:1"}));
  write("stays.yml", "- targets: [");
  write("comes.yml", "- targets: [c:1]");

  must(apply("{job_name: j, scheme: https, file_sd_configs: [{files: ['s*.yml', comes.yml], refresh_interval: 1h}]}"));
  ASSERT_TRUE(publishes({"https://c:1", "https://a:1"}));
  const std::vector<Urls> lists = take_lists();
  const auto after_reload = std::find(lists.begin(), lists.end(), Urls{"https://a:1"});
  ASSERT_NE(after_reload, lists.end());
  EXPECT_EQ(after_reload[-1], (Urls{"http://a:1", "http://b:1"}));
  for (auto list = after_reload; list != lists.end(); ++list) EXPECT_EQ(list->back(), "https://a:1");
}

TEST_F(DiscoveryTest, AFailedReloadChangesNothing) {
  write("1.yml", "- targets: [a:1]");
  must(apply("{job_name: j, file_sd_configs: [{files: [1.yml]}]}"));
  EXPECT_TRUE(fails_with(apply("{job_name: k, static_configs: [{targets: [x:1, x:1]}]}"), "listed twice"));
  write("1.yml", "- targets: [b:1]");
  EXPECT_TRUE(publishes({"http://b:1"}));
}

}  // namespace
}  // namespace ingle
