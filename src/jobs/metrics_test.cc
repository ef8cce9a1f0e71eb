// Metrics and counts of requests, in the head and after the upkeep has been at them.
#include "query/metrics.h"

#include <cmath>

#include "base/testing/results.h"
#include "jobs/pins.h"
#include "jobs/upkeep.h"
#include "profile/profile_builder.h"
#include "query/labels.h"
#include "query/metric_averages.h"
#include "query/requests.h"
#include "store/testing/uploads.h"
#include "store/verify.h"

namespace ingle {
namespace {

using testing::kEpoch;
using testing::must;
using testing::upload_of;

using Points = std::map<int64_t, double>;  // By seconds after kEpoch, to six decimals.
using Counts = std::map<std::string, std::optional<double>>;

double rounded(double value) { return std::round(value * 1e6) / 1e6; }

const MetricColumn kRequests{"requests", "count"};
const MetricColumn kQueue{"queue", "count", MetricColumn::kGauge};
const MetricColumn kLatencySum{"latency", "seconds", MetricColumn::kSum};
const MetricColumn kLatencyCount{"latency", "seconds", MetricColumn::kCount};

MetricColumn bucket(double lower, double upper) { return {"p90", "seconds", MetricColumn::kBucket, 0.9, lower, upper}; }

// The parameter says whether all is packed before each question.
class MetricsTest : public ::testing::TestWithParam<bool>, public testing::TestStore {
 protected:
  void scrape(int second, const std::string& node, const std::vector<std::pair<MetricColumn, double>>& values) {
    Upload& upload = waiting_.emplace_back(upload_of({}, second, node));
    upload.series.name = kMetricsKind;
    ProfileBuilder builder;
    const size_t row = builder.samples().row({});
    for (const auto& [column, value] : values)
      builder.samples().add(row, builder.samples().add_column(column.sample_type()), value);
    upload.profile = std::move(builder).finish();
  }

  // Seven seconds of CPU that stand for ten.
  Upload& profile(int second, const std::string& node, std::optional<int64_t> requests = {}) {
    Upload& upload = waiting_.emplace_back(upload_of({{"main endpoint=x", 1}}, second, node));
    upload.timing.duration = 7 * kSecond;
    upload.requests = requests;
    return upload;
  }

  void settle(Nanos now = kDay + kHour) {
    clock.set(kEpoch + now);
    for (const Result<Receipt>& receipt : (*this)->add_all(std::exchange(waiting_, {}))) must(receipt);
    Metrics metrics;
    Upkeep upkeep(**this, metrics);
    for (int round = 0; GetParam() && must(upkeep.run_round(true)); ++round) ASSERT_LT(round, 9);
  }

  Query ask(const std::string& source = "{}", int from = 0, int to = 86400) {
    if (!waiting_.empty()) settle();
    Selection selection{.from = kEpoch + from * kSecond, .to = kEpoch + to * kSecond};
    must(selection.set_source(source));
    return must(Query::begin(**this, selection));
  }

  Points points(const std::string& name, int step, const std::string& source = "{}") {
    Query query = ask(source);
    const MetricChart chart = must(chart_metric(query, name, step * kSecond));
    warnings = chart.warnings;
    Points all;
    for (const Timeline::Point& point : chart.points) all[(point.time - kEpoch) / kSecond] = rounded(point.value);
    return all;
  }

  static Counts counts(Query query) {
    Counts all;
    for (const ProcessRequests& entry : must(requests_served(query))) {
      all[std::string(query.matches().processes[entry.process].value("node"))] =
          entry.requests ? std::optional(rounded(*entry.requests)) : std::nullopt;
    }
    return all;
  }

  std::vector<std::string> warnings;

 private:
  std::vector<Upload> waiting_;
};

TEST_P(MetricsTest, HeightsDoNotDependOnTheStep) {
  for (int second = 0; second < 7200; second += 10) {
    scrape(second, "n1", {{kRequests, 90}, {kQueue, 2}, {kLatencySum, 9}, {kLatencyCount, 90}});
    scrape(second, "n2", {{kLatencySum, 11}, {kLatencyCount, 10}, {kQueue, 0.5}, {kRequests, 10}});
  }
  for (const auto& [name, height] : {std::pair("requests", 10.0), {"queue", 2.5}, {"latency", 0.2}}) {
    for (const int step : {15, 600, 3600, 86400}) {
      Points expected;
      for (int second = 0; second < 7200; second += step) expected[second] = height;
      EXPECT_EQ(points(name, step), expected) << name << " by " << step;
    }
  }
  EXPECT_EQ(points("latency", 86400, "{node='n2',__name__='mutex'}"), (Points{{0, 1.1}}));
}

TEST_P(MetricsTest, AveragesAreOfTheSumsAndHaveNoPointWithoutObservations) {
  scrape(0, "n1", {{bucket(0, 1), 80}, {bucket(1, 2), 0}, {bucket(2, INFINITY), 0}});
  scrape(0, "n2", {{bucket(0, 1), 0}, {bucket(1, 3), 20}, {bucket(3, INFINITY), 0}});
  scrape(10, "n1", {{bucket(0, 1), 0}, {bucket(1, 2), 0}, {bucket(2, INFINITY), 0}});
  scrape(600, "n1", {{bucket(0, 1), 100}, {bucket(1, 2), 0}, {bucket(2, INFINITY), 0}});
  EXPECT_EQ(points("p90", 10), (Points{{0, 2}, {600, 0.9}}));
  EXPECT_EQ(points("p90", 3600), (Points{{0, 1}}));
  EXPECT_TRUE(warnings.empty());
  scrape(7200, "n1", {{bucket(0, 1), 1}, {bucket(1, 2), 0}, {bucket(2, INFINITY), 1}});
  EXPECT_EQ(points("p90", 3600).at(7200), 2);
  EXPECT_NE(warnings.at(0).find("lower bounds"), std::string::npos);
}

TEST(Quantile, OverlappingBucketsAreMixed) {
  const std::vector<HistogramBucket> buckets = {{0, 4, 40}, {1, 2, 10}, {-1, -1, 10}, {3, INFINITY, 40}};
  for (const auto& [quantile, value] : {std::pair(0.05, -1.0), {0.15, 0.5}, {0.3, 1.5}, {0.7, 3.0}, {0.95, 3.5}})
    EXPECT_DOUBLE_EQ(quantile_of(buckets, quantile), value) << quantile;
}

TEST_P(MetricsTest, NoViewOfProfilesSeesThem) {
  profile(0, "n1");
  for (int second = 0; second < 600; second += 10) scrape(second, "other", {{kRequests, 1}});
  Query query = ask("{}", 0, 600);
  EXPECT_EQ(query.types().size(), 1U);
  EXPECT_EQ(count_labels(query.matches()).at("node").size(), 1U);
  const Summary summary = must(query.summary(query.type()));
  EXPECT_EQ(std::tuple(summary.profiles, summary.coverage->processes, summary.coverage->gaps.size()),
            std::tuple(1U, 1U, 1U));
  EXPECT_TRUE(ask("{__name__='__metrics__'}").types().empty());
  const Soundness verdict = must(verify(query.snapshot(), {}));
  EXPECT_EQ(std::tuple(verdict.profiles, verdict.rollups, verdict.faults.size()), std::tuple(1U, 0U, 0U));
}

TEST_P(MetricsTest, WarnsOfWhatCannotBeShown) {
  profile(0, "n1");
  scrape(0, "n1", {{kRequests, 10}, {{"queue", "bytes"}, 1}});
  scrape(0, "n2", {{kRequests, 500}});
  scrape(10, "n1", {{kQueue, 3}});
  EXPECT_EQ(points("requests", 10, "{endpoint='x'}"), (Points{{0, 1}}));
  EXPECT_NE(warnings.at(0).find("{endpoint=\"x\"}, which picks samples, is left out"), std::string::npos);
  EXPECT_EQ(points("requests", 10, "{zone='x'}"), Points());
  EXPECT_EQ(points("queue", 10), (Points{{10, 3}}));
  EXPECT_NE(warnings.at(0).find("only the latest"), std::string::npos);
  EXPECT_EQ(points("latency", 10), Points());
  EXPECT_EQ(warnings.at(0), "the selection has no metric \"latency\"; it has queue, requests");
}

TEST_P(MetricsTest, APinKeepsThemWhenTheRestExpires) {
  profile(0, "n1", 70);
  for (const char* node : {"n1", "n2"}) scrape(0, node, {{kQueue, 3}});
  settle();
  Selection selection{.from = kEpoch};
  must(selection.set_source("{endpoint='x',__name__='process_cpu'}"));
  EXPECT_EQ(must(create_pin(**this, "kept", selection, {})).profiles, 1U);
  settle(40 * kDay);
  reopen();
  EXPECT_EQ(points("queue", 10), GetParam() ? Points() : (Points{{0, 6}}));
  EXPECT_EQ(points("queue", 10, "pin:kept"), (Points{{0, 3}}));
  EXPECT_EQ(counts(ask("pin:kept")), (Counts{{"n1", 70}}));
}

TEST_P(MetricsTest, RequestsAreScaledToTheTimeThatWasProfiled) {
  for (int second = 0; second < 3600; second += 10) {
    for (const char* node : {"even", "early", "own"}) scrape(second, node, {{kRequests, second < 1800 ? 100 : 300}});
    for (const char* node : {"even", "never", "briefly", "mostly"}) profile(second, node);
    if (second < 1800) profile(second, "early");
    if (second < 600) scrape(second, "briefly", {{kRequests, 100}});
    if (second >= 600) scrape(second + 3, "mostly", {{kRequests, 100}});
  }
  profile(0, "own", 0);
  profile(10, "own", 5);
  profile(3000, "own");
  EXPECT_EQ(counts(ask()), (Counts{{"even", 360 * 140},
                                   {"early", 180 * 70},
                                   {"own", 215},
                                   {"mostly", 360 * 70},
                                   {"never", std::nullopt},
                                   {"briefly", std::nullopt}}));
  EXPECT_EQ(counts(ask("{node='even'}", 1790, 1810)), (Counts{{"even", 70 + 210}}));
}

TEST_P(MetricsTest, UploadedCountsAreDrawnOnceThoughSeveralKindsHaveThem) {
  for (int second = 0; second < 60; second += 10) {
    profile(second, "n1", 70);
    profile(second, "n1", 70).series.name = "wall";
    profile(second, "n2", second < 30 ? std::optional(7) : std::nullopt);
    scrape(second, "n3", {{kRequests, 1000}});
  }
  EXPECT_EQ(points("requests", 30), (Points{{0, 111}, {30, 110}}));
  EXPECT_EQ(points("requests", 3600), (Points{{0, 110.5}}));
  Query query = ask("{node='n1'}");
  EXPECT_EQ(must(list_metrics(query)).metrics, std::vector{MetricInfo{"requests"}});
}

INSTANTIATE_TEST_SUITE_P(Packed, MetricsTest, ::testing::Bool());

}  // namespace
}  // namespace ingle
