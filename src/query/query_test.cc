#include "query/query.h"

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "profile/profile_builder.h"
#include "query/labels.h"
#include "store/sqlite/catalog.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::kEpoch;
using testing::must;
using testing::Stacks;
using testing::stacks_of;
using testing::upload_of;

class QueryTest : public ::testing::Test {
 protected:
  void add(const Upload& upload) { must(store_.add(upload)); }

  void add(const std::string& name, const SampleType& type, const Stacks& stacks, int second,
           const std::string& node = "n1") {
    Upload upload = upload_of(stacks, second, node);
    upload.series.name = name;
    upload.profile = testing::profile_of(stacks, type);
    add(upload);
  }

  Result<Query> ask(const std::string& selector, const std::string& type, int from = 0, int to = 1000) {
    const TimeRange range{kEpoch + from * kSecond, kEpoch + to * kSecond};
    return Query::begin(store_, {.selector = must(Selector::parse(selector)), .range = range, .type = type});
  }

 private:
  testing::TemporaryFolder folder_;
  Store store_{must(open_sqlite_catalog(folder_.path()))};
};

TEST_F(QueryTest, AnySelectionEqualsAPlainSum) {
  std::mt19937 random(9);
  std::vector<std::pair<Upload, Stacks>> all;
  for (int i = 0; i < 40; ++i) {
    const Stacks stacks = testing::random_stacks(random, 25);
    all.emplace_back(upload_of(stacks, static_cast<int>(random() % 100), "n" + std::to_string(i % 4)), stacks);
    if (i % 5 == 0) all.back().first.series.labels["service_name"] = "till";
    add(all.back().first);
  }
  for (int round = 0; round < 20; ++round) {
    const int from = static_cast<int>(random() % 60);
    const int to = from + static_cast<int>(random() % 60);
    const std::string left_out = "n" + std::to_string(random() % 5);
    Stacks expected;
    int64_t total = 0;
    uint64_t profiles = 0;
    for (const auto& [upload, stacks] : all) {
      const Nanos second = (upload.timing.start - kEpoch) / kSecond;
      if (second < from || second >= to || upload.series.labels.at("node") == left_out) continue;
      ++profiles;
      for (const auto& [stack, value] : stacks) {
        expected[stack] += value;
        total += value;
      }
    }
    Query query = must(ask("{node!='" + left_out + "'}", "cpu", from, to));
    EXPECT_EQ(stacks_of(must(query.merge_whole())), expected);
    EXPECT_EQ(must(query.merge()).columns[0].total(), Number(total));
    EXPECT_EQ(must(query.summary()).total, Number(total));
    EXPECT_EQ(must(query.summary()).profiles, profiles);
  }
}

TEST_F(QueryTest, TheUsualMergeIsByFunctionWithLabelsSummedAway) {
  add(upload_of({{"m:1;f:2 endpoint=a", 1}, {"m:3;f:4", 2}}, 0));
  const Profile merged = must(must(ask("{}", "")).merge());
  EXPECT_EQ(stacks_of(merged), (Stacks{{"m;f", 3}}));
  EXPECT_EQ(merged.samples.size(), 1U);
}

TEST_F(QueryTest, GaugesAreAveragedStackByStack) {
  const SampleType in_use{"inuse_space", "bytes", Kind::kGauge};
  add("memory", in_use, {{"cache", 100}}, 0);
  add("memory", in_use, {{"cache", 300}}, 10);
  add("memory", in_use, {{"buffer", 50}}, 10, "n2");
  Query query = must(ask("{}", "inuse_space"));
  EXPECT_EQ(stacks_of(must(query.merge())), (Stacks{{"cache", 200}, {"buffer", 25}}));
  EXPECT_EQ(must(query.summary()).total, Number(int64_t{225}));
}

TEST_F(QueryTest, AnAmbiguousTypeNeedsItsProfilesName) {
  add("mutex", {"delay", "nanoseconds"}, {{"lock", 1}}, 0);
  add("block", {"delay", "nanoseconds"}, {{"wait", 2}}, 0);
  EXPECT_TRUE(fails_with(ask("{}", "delay"), "say block:delay or mutex:delay"));
  Query query = must(ask("{}", "mutex:delay"));
  EXPECT_EQ(stacks_of(must(query.merge())), (Stacks{{"lock", 1}}));
  EXPECT_EQ(must(query.type_totals())[0].type.name, "block:delay");
  EXPECT_EQ(must(must(ask("{__name__='block'}", "delay")).summary()).total, Number(int64_t{2}));

  add("mutex", {"delay", "cycles"}, {{"lock", 4}}, 0, "n2");
  EXPECT_TRUE(fails_with(ask("{}", "mutex:delay"), "mutex:delay:cycles"));
}

TEST_F(QueryTest, AnEmptyAnswerSaysWhy) {
  add(upload_of({{"a", 1}}, 0));
  const Summary no_type = must(must(ask("{}", "alloc_space")).summary());
  EXPECT_EQ(no_type.total, Number(int64_t{0}));
  EXPECT_EQ(no_type.warnings.at(0), "the selection has no type \"alloc_space\"; it has cpu");
  Query nothing = must(ask("{}", "cpu", 1, 20));
  EXPECT_TRUE(must(nothing.summary()).warnings.at(0).starts_with("no profiles match"));
  EXPECT_TRUE(must(nothing.merge()).samples.empty());
}

TEST_F(QueryTest, AnExportHasAllTheTypesOfItsProfile) {
  ProfileBuilder heap;
  must(heap.add(testing::profile_of({{"new:4", 8}}, {"alloc_space", "bytes"})));
  must(heap.add(testing::profile_of({{"new:4", 2}}, {"inuse_space", "bytes", Kind::kGauge})));
  Upload upload = upload_of({}, 0);
  upload.series.name = "memory";
  upload.profile = std::move(heap).finish();
  add(upload);
  upload.timing.start += 10 * kSecond;
  add(upload);
  add(upload_of({{"spin", 1}}, 0));

  const Profile whole = must(must(ask("{}", "alloc_space")).merge_whole());
  ASSERT_EQ(whole.columns.size(), 2U);
  EXPECT_EQ(stacks_of(whole, 0), (Stacks{{"new:4", 16}}));
  EXPECT_EQ(stacks_of(whole, 1), (Stacks{{"new:4", 2}}));
  EXPECT_EQ(whole.metadata.default_type, "alloc_space");
  EXPECT_EQ(std::pair(whole.metadata.time, whole.metadata.duration), std::pair(kEpoch, 20 * kSecond));
}

TEST_F(QueryTest, LabelsCountProcessesNotSeries) {
  add(upload_of({{"a", 1}}, 0, "n1"));
  add(upload_of({{"a", 1}}, 0, "n2"));
  add("mutex", {"delay", "nanoseconds"}, {{"a", 1}}, 0, "n1");
  auto counts = count_labels(must(ask("{}", "")).series());
  EXPECT_EQ(counts["service_name"], (ProcessCounts{{"shop", 2}}));
  EXPECT_EQ(counts["node"], (ProcessCounts{{"n1", 1}, {"n2", 1}}));
}

}  // namespace
}  // namespace ingle
