#include "query/query.h"

#include "base/testing/results.h"
#include "compare/runs.h"
#include "profile/exposure.h"
#include "profile/profile_builder.h"
#include "query/by_label.h"
#include "query/history.h"
#include "query/labels.h"
#include "query/merge.h"
#include "query/replicates.h"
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
  void add(const Upload& upload) { must(store_->add(upload)); }

  void add(const std::string& name, const SampleType& type, const Stacks& stacks, int second,
           const std::string& node = "n1") {
    Upload upload = upload_of(stacks, second, node);
    upload.series.name = name;
    upload.profile = testing::profile_of(stacks, type);
    add(upload);
  }

  Result<Query> ask(const std::string& source, const std::string& type, int from = 0, int to = 1000,
                    Selection selection = {}) {
    INGLE_TRY(selection.set_source(source));
    selection.from = kEpoch + from * kSecond;
    selection.to = kEpoch + to * kSecond;
    selection.type = type;
    return Query::begin(*store_, selection);
  }

  testing::TestStore& store() { return store_; }

 private:
  testing::TestStore store_;
};

const SampleType kInUse{"inuse_space", "bytes", Kind::kGauge};
const MergeOptions kWhole{Detail::kLines, std::nullopt, true};

Profile merged(Query& query, const MergeOptions& options = {}) { return must(merge(query, options)).profile; }
Profile merged(Result<Query> query, const MergeOptions& options = {}) { return merged(query.value(), options); }
Summary summary(Query& query) { return must(merge(query)).summary; }
Summary summary(Result<Query> query) { return summary(query.value()); }

Topic function(const char* pattern) { return {{must(Pattern::compile(pattern))}}; }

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
    EXPECT_EQ(stacks_of(merged(query, kWhole)), expected);
    EXPECT_EQ(merged(query).columns[0].total(), Number(total));
    EXPECT_EQ(summary(query).total, Number(total));
    EXPECT_EQ(summary(query).profiles, profiles);
  }
}

TEST_F(QueryTest, TheUsualMergeIsByFunctionWithLabelsSummedAway) {
  add(upload_of({{"m:1;f:2 endpoint=a", 1}, {"m:3;f:4", 2}}, 0));
  const Profile sum = merged(ask("{}", ""));
  EXPECT_EQ(stacks_of(sum), (Stacks{{"m;f", 3}}));
  EXPECT_EQ(sum.samples.size(), 1U);
}

TEST_F(QueryTest, GaugesAreAveragedStackByStack) {
  add("memory", kInUse, {{"cache", 100}}, 0);
  add("memory", kInUse, {{"cache", 300}}, 10);
  add("memory", kInUse, {{"buffer", 50}}, 10, "n2");
  Query query = must(ask("{}", "inuse_space"));
  EXPECT_EQ(stacks_of(merged(query)), (Stacks{{"cache", 200}, {"buffer", 25}}));
  EXPECT_EQ(summary(query).total, Number(int64_t{225}));
}

TEST_F(QueryTest, AGaugeWithGapsSaysThatItsAverageIsLow) {
  for (const int second : {0, 10, 20, 970, 980, 990}) add("memory", kInUse, {{"cache", 1000}}, second);
  EXPECT_TRUE(summary(ask("{}", "inuse_space", 0, 100)).warnings.empty());
  Query query = must(ask("{}", "inuse_space"));
  EXPECT_EQ(summary(query).total, Number(int64_t{60}));
  EXPECT_TRUE(summary(query).warnings.at(0).find("only 6% of the level") != std::string::npos);
}

TEST_F(QueryTest, ASumKnowsHowMuchRunningItComesFrom) {
  for (const auto& [second, node] : {std::pair(0, "n1"), {0, "n2"}, {30, "n1"}}) {
    add(upload_of({{"work", 1}}, second, node));
    add("memory", kInUse, {{"cache", 1}}, second, node);
  }
  const Profile cpu = merged(ask("{}", "cpu"));
  EXPECT_EQ(cpu.metadata.duration, 40 * kSecond);
  EXPECT_EQ(exposure_of(cpu.metadata, cpu.columns[0].type), 30);
  EXPECT_EQ(exposure_of(merged(ask("{}", "inuse_space")).metadata, kInUse), 0.75);

  ProfileBuilder twice;
  for (int i = 0; i < 2; ++i) must(twice.add(cpu));
  EXPECT_EQ(exposure_of(std::move(twice).finish().metadata, cpu.columns[0].type), 80);
}

TEST_F(QueryTest, APartOfOneProcessIsNotScaledByAnother) {
  // The busy process has no data after 10 s, where its level is held.
  add(upload_of({{"work", 1'000'000}}, 0, "busy"));
  add(upload_of({{"work", 10}, {"f endpoint=a", 30}}, 4, "idle"));
  for (const bool by_label : {false, true}) {
    Query query = must(ask(by_label ? "{endpoint='a'}" : "{}", "cpu"));
    const Charted charted = must(chart(query, {by_label ? Topic() : function("^f$"), "", kSecond}));
    ASSERT_EQ(charted.timeline.lines.size(), 1U);
    for (const Timeline::Point& point : charted.timeline.lines[0].points) EXPECT_NEAR(point.value, 3, 1e-9);
    EXPECT_EQ(charted.summary.total, Number(int64_t{30}));
  }
}

TEST_F(QueryTest, AnAmbiguousTypeNeedsItsProfilesName) {
  add("mutex", {"delay", "nanoseconds"}, {{"lock", 1}}, 0);
  add("block", {"delay", "nanoseconds"}, {{"wait", 2}}, 0);
  EXPECT_TRUE(fails_with(ask("{}", "delay"), "say block:delay or mutex:delay"));
  Query query = must(ask("{}", "mutex:delay"));
  EXPECT_EQ(stacks_of(merged(query)), (Stacks{{"lock", 1}}));
  EXPECT_EQ(must(type_totals(query))[0].type.name, "block:delay");
  EXPECT_EQ(summary(ask("{__name__='block'}", "delay")).total, Number(int64_t{2}));

  add("mutex", {"delay", "cycles"}, {{"lock", 4}}, 0, "n2");
  EXPECT_TRUE(fails_with(ask("{}", "mutex:delay"), "mutex:delay:cycles"));
}

TEST_F(QueryTest, AnEmptyAnswerSaysWhy) {
  add(upload_of({{"a", 1}}, 0));
  const Summary no_type = summary(ask("{}", "alloc_space"));
  EXPECT_EQ(no_type.total, Number(int64_t{0}));
  EXPECT_EQ(no_type.warnings.at(0), "the selection has no type \"alloc_space\"; it has cpu");
  Query nothing = must(ask("{}", "cpu", 1, 20));
  EXPECT_TRUE(summary(nothing).warnings.at(0).starts_with("no profiles match"));
  EXPECT_TRUE(merged(nothing).samples.empty());
}

TEST_F(QueryTest, StoredDelaysKnowHowManyContentionsTheyAre) {
  ProfileBuilder locks;
  must(locks.add(testing::profile_of({{"lock", 10}, {"tiny", 2}}, {"contentions", "count"})));
  must(locks.add(testing::profile_of({{"lock", 11'998'000}, {"tiny", 2000}}, {"delay", "nanoseconds"})));
  Upload upload = upload_of({}, 0);
  upload.series.name = "mutex";
  upload.profile = std::move(locks).finish();
  add(upload);
  Query query = must(ask("{}", "delay"));
  Merged runs = must(merge_as_runs(query, Detail::kFunctions, {}));
  EXPECT_EQ(labelled_runs(std::move(runs.profile), runs.column_index).sample_value, 1'000'000);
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

  const Profile whole = merged(ask("{}", "alloc_space"), kWhole);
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
  const Query query = must(ask("{}", ""));
  LabelCounts counts = count_labels(query.matches());
  EXPECT_EQ(counts["service_name"], (LabelCounts::mapped_type{{"shop", 2}}));
  EXPECT_EQ(counts["node"], (LabelCounts::mapped_type{{"n1", 1}, {"n2", 1}}));
}

TEST_F(QueryTest, LabelsOfSamplesAreListedSearchedAndPaged) {
  add(upload_of({{"a endpoint=Login", 1}, {"a endpoint=logout", 1}, {"a endpoint=search", 1}, {"a", 1}}, 0));
  Query query = must(ask("{}", ""));
  const Page<LabelName> names = label_names(query, {.limit = 1});
  EXPECT_TRUE(names.items.at(0).name == "endpoint" && names.items[0].on_samples && names.has_more && names.count == 3U);
  const Page<LabelValue> values = must(label_values(query, "endpoint", {"LOG", "Login", 1}));
  EXPECT_TRUE(values.items.at(0).value == "logout" && !values.has_more && values.count == 2U);
}

TEST_F(QueryTest, ALabelIsLookedForOnTheProcessAndThenOnTheSample) {
  add(upload_of({{"a endpoint=x", 10}, {"b endpoint=y", 20}, {"c", 40}}, 0));
  add(upload_of({{"idle", 80}}, 10));
  add(upload_of({{"d", 160}}, 0, "n2"));
  Upload whole_process = upload_of({{"e endpoint=y", 320}}, 0, "n3");
  whole_process.series.labels["endpoint"] = "x";
  add(whole_process);
  EXPECT_EQ(stacks_of(merged(ask("{endpoint='x'}", ""))), (Stacks{{"a", 10}, {"e", 320}}));
  EXPECT_EQ(stacks_of(merged(ask("{endpoint!~'x|y'}", ""))), (Stacks{{"c", 40}, {"idle", 80}, {"d", 160}}));
  EXPECT_EQ(stacks_of(merged(ask("{endpoint!=''}", ""), {.labels = {{"endpoint", "node"}}})),
            (Stacks{{"a endpoint=x node=n1", 10}, {"b endpoint=y node=n1", 20}, {"e endpoint=x node=n3", 320}}));

  // The idle profile counts, and the process that never had the label does not.
  const Summary y = summary(ask("{endpoint='y'}", ""));
  EXPECT_EQ(y.profiles, 2U);
  EXPECT_DOUBLE_EQ(*y.coverage->rate, 1);
}

TEST_F(QueryTest, SaysWhichTimeWasNotCovered) {
  for (const int second : {100, 130, 500}) add(upload_of({{"a", 1}}, second));
  const auto seconds = [](int from, int to) { return TimeRange{kEpoch + from * kSecond, kEpoch + to * kSecond}; };
  EXPECT_EQ(summary(ask("{}", "")).coverage->gaps,
            (std::vector{seconds(0, 100), seconds(140, 500), seconds(510, 1000)}));
}

TEST_F(QueryTest, AtPicksOneSnapshotOfEachProcess) {
  add("memory", kInUse, {{"a", 1}}, 0);
  add("memory", kInUse, {{"a", 8}}, 10);
  add("memory", kInUse, {{"a", 2}}, 300);
  add("memory", kInUse, {{"dead", 32}}, 0, "n2");
  add(upload_of({{"spin", 1}}, 0));
  const auto picked = [&](Moment moment) { return stacks_of(merged(ask("{}", "", 0, 1000, {.at = moment}))); };
  EXPECT_EQ(picked({Moment::kLast}), (Stacks{{"a", 2}, {"dead", 32}}));
  EXPECT_EQ(picked({Moment::kPeak}), (Stacks{{"a", 8}, {"dead", 32}}));
  EXPECT_EQ(picked({Moment::kTime, kEpoch + 5 * kSecond}), (Stacks{{"a", 1}, {"dead", 32}}));
  EXPECT_EQ(picked({Moment::kTime, kEpoch + 305 * kSecond}), (Stacks{{"a", 2}}));
  EXPECT_TRUE(fails_with(ask("{}", "cpu", 0, 1000, {.at = Moment()}), "adds up over time"));

  store().clock.set(kEpoch + 9 * kDay);
  EXPECT_EQ(summary(Query::begin(*store(), {.selector = must(Selector::parse("{node='n2'}")), .at = Moment()})).total,
            Number(int64_t{32}));
}

TEST_F(QueryTest, SingleProfilesAreRankedAndCanBeAskedFor) {
  add(upload_of({{"a", 5}, {"b", 1}}, 0));
  add(upload_of({{"b", 3}}, 0));
  add(upload_of({{"a", 9}}, 10, "n2"));
  Query query = must(ask("{}", ""));
  const std::vector<StoredProfile> second = must(single_profiles(query, {}, ProfileOrder::kHeaviest, 1, 1));
  EXPECT_EQ(stacks_of(merged(ask("profile:" + second.at(0).id.text(), "", 500, 600))), (Stacks{{"a", 5}, {"b", 1}}));
  EXPECT_EQ(must(single_profiles(query, function("b"), ProfileOrder::kHeaviest, 0, 9)).at(0).total, Number(int64_t{3}));
  EXPECT_TRUE(fails_with(ask("profile:1-2-3", ""), "there is no profile"));
}

TEST_F(QueryTest, AFunctionsHistoryDoesNotChangeWithTheZoom) {
  for (int second = 0; second < 7200; second += 600) {
    for (const char* node : {"n1", "n2"})
      add(upload_of({{"main;f;f;g endpoint=x", 10}, {"main;f endpoint=y", 20}, {"main", 90}}, second, node));
  }
  for (const Nanos step : {7 * kSecond, kMinute, kHour, kDay}) {
    Query query = must(ask("{}", "", 0, 7200));
    const Charted whole = must(chart(query, {function("^f$"), "", step}));
    EXPECT_EQ(whole.summary.total, Number(int64_t{720}));
    for (const Timeline::Point& point : whole.timeline.lines.at(0).points) {
      EXPECT_NEAR(point.value, 6, 1e-9);
      EXPECT_NEAR(*point.share, 0.25, 1e-9);
    }
    const Charted split = must(chart(query, {function("^f$"), "endpoint", step, 1}));
    EXPECT_EQ(split.timeline.lines.at(0).group, "y");
    EXPECT_NEAR(split.timeline.lines[0].points.at(0).value, 4, 1e-9);
  }
}

TEST_F(QueryTest, ABreakdownPutsTheUnusualNodeFirst) {
  for (int node = 0; node < 9; ++node) {
    const int64_t tags = node == 5 ? 400 : 100 + node;
    add(upload_of({{"main;tags", tags}, {"main", 1000 - tags}}, 0, "n" + std::to_string(node)));
  }
  Upload redeployed = upload_of({{"main;tags", 100}, {"main", 900}}, 10, "n0");
  redeployed.series.labels["version"] = "v2";
  add(redeployed);
  Query query = must(ask("{}", ""));
  const Breakdown breakdown = must(break_down(query, function("tags"), "", 0)).breakdown;
  EXPECT_EQ(breakdown.label, "node");
  const BreakdownRow& first = breakdown.rows.at(0);
  EXPECT_TRUE(first.value == "n5" && first.unusual && !breakdown.rows.at(1).unusual);
  EXPECT_DOUBLE_EQ(first.share, 0.4);
  EXPECT_DOUBLE_EQ(first.level, 40);
  EXPECT_TRUE(fails_with(break_down(query, {}, "zone", 0), "it has node, service_name, version"));
}

TEST_F(QueryTest, CopiesOfTreesAndTheirAnalysisCountTowardItsMemory) {
  std::string deep;
  for (int depth = 0; depth < 10'000; ++depth) deep += ";f";
  for (const std::string service : {"shop", "till"}) {
    Upload upload = upload_of({{service + deep, 1}}, 0);
    upload.series.labels["service_name"] = service;
    add(upload);
  }
  // For each service the sums take some 100,000 bytes, a copy 280,000 and the analysis 400,000.
  store()->query_memory().capacity = 1'200'000;
  Query one = must(ask("{service_name='shop'}", "cpu"));
  EXPECT_TRUE(merge(one));
  Query both = must(ask("{}", "cpu"));
  EXPECT_TRUE(fails_with(merge(both), "the query needs more than"));
  store()->query_memory().capacity = 400'000;
  EXPECT_TRUE(fails_with(merge(one), "the query needs more than"));
  EXPECT_TRUE(merge(both, {.may_overdraw = true}));
}

TEST_F(QueryTest, SumsThatHaveBeenCopiedCountNoMore) {
  Stacks stacks;
  for (unsigned path = 1; path <= 10'000; ++path) {
    std::string stack = "main";
    for (unsigned turns = path; turns > 1; turns /= 2) stack += turns % 2 == 0 ? ";left" : ";right";
    stacks[stack] = 1;
  }
  for (const std::string service : {"cart", "shop", "till"}) {
    Upload upload = upload_of(stacks, 0);
    upload.series.labels["service_name"] = service;
    add(upload);
  }
  // For each service the sums take some 720,000 bytes. The one copy takes 920,000 and its analysis 400,000.
  store()->query_memory().capacity = 2'600'000;
  EXPECT_EQ(merged(ask("{}", "cpu")).samples.size(), stacks.size());
  store()->query_memory().capacity = 2'000'000;
  Query all = must(ask("{}", "cpu"));
  EXPECT_TRUE(fails_with(merge(all), "the query needs more than"));
}

TEST_F(QueryTest, GivesUpWhenItsClientLeavesOrItsMemoryIsShort) {
  add(upload_of({{"a", 1}}, 0));
  const Selection selection{.from = kEpoch, .to = kEpoch + kHour};
  Query abandoned = must(Query::begin(*store(), selection, Deadline(0, [] { return true; })));
  EXPECT_TRUE(fails_with(merge(abandoned), "cancelled"));
  Query late = must(Query::begin(*store(), selection, Deadline(1, {})));
  EXPECT_TRUE(fails_with(merge(late), "max_query_seconds"));

  Query query = must(Query::begin(*store(), selection));
  {
    MemoryLoan others(store()->query_memory());
    must(others.grow_to(store()->query_memory().capacity));
    EXPECT_TRUE(fails_with(merge(query), "try again"));
  }
  EXPECT_TRUE(merge(query));
  store()->query_memory().capacity = 100;
  EXPECT_TRUE(fails_with(merge(query), "storage.memory"));
}

}  // namespace
}  // namespace ingle
