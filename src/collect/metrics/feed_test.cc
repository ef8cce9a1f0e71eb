#include "collect/metrics/feed.h"

#include <fmt/core.h>

#include <random>

#include "base/gzip.h"
#include "base/testing/data.h"
#include "base/testing/results.h"
#include "base/text.h"
#include "collect/config.h"
#include "profile/transfer.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

// By the name of the column. The unit follows it, unless it is "count".
using Totals = std::map<std::string, double>;

// Scrapes one page after another, ten seconds apart.
class Scrapes {
 public:
  explicit Scrapes(const std::vector<std::string>& metrics, Limits limits = {})
      : feed_(must(parse_config("scrape_configs:\n- job_name: a\n  metrics:\n    " + join(metrics, "\n    "), {}))
                  .jobs[0]
                  .metrics.rules,
              10 * kSecond),
        limits_(limits) {}

  Result<Totals> read(std::string_view page, Nanos later = 10 * kSecond) {
    INGLE_ASSIGN(last_, feed_.accept(page, now_ += later, limits_));
    Totals totals;
    if (last_.transfer.empty()) return totals;
    for (const Column& column : must(read_transfer(last_.transfer, {})).profile.columns)
      totals[column.type.name + (column.type.unit == "count" ? "" : " in " + column.type.unit)] =
          as_double(column.total());
    return totals;
  }

  Totals operator()(std::string_view page, Nanos later = 10 * kSecond) { return must(read(page, later)); }
  const Timing& timing() const { return last_.timing; }
  std::string problems() const { return join(last_.problems, ". "); }

 private:
  MetricsFeed feed_;
  Limits limits_;
  MetricsFeed::Output last_;
  Nanos now_ = 1000 * kSecond;
};

std::string problem_of(const std::string& metric, std::string_view page) {
  Scrapes scrape({metric});
  scrape(page);
  return scrape.problems();
}

TEST(MetricsFeed, ReadsWhatPythonsClientWritesInBothFormats) {
  for (const char* format : {"text", "openmetrics"}) {
    Scrapes scrape({"requests: shop_requests_total{path=~\"/a.*\"}", "short: shop_requests",
                    R"(odd: 'shop_requests_total{path="C:\\dir \"é\"\n}, #"}')", "latency: shop_latency_seconds",
                    "p90: {selector: shop_latency_seconds_bucket, quantile: 0.9}", "size: shop_answer_bytes",
                    "waiting: shop_waiting", R"(dotted: '{"shop.cache.size", "cache.name"="x"}')"});
    EXPECT_EQ(scrape(testing::data_file(fmt::format("prometheus/{}-1.txt", format))), Totals());
    Gzip gzip;
    EXPECT_EQ(scrape(gzip.compress(testing::data_file(fmt::format("prometheus/{}-2.txt", format)))),
              (Totals{{"requests", 12},
                      {"short", 15},
                      {"odd", 3},
                      {"latency sum in seconds", 4.625},
                      {"latency count in seconds", 3},
                      {"p90 bucket 0.9 0 0.25 in seconds", 1},
                      {"p90 bucket 0.9 0.25 1 in seconds", 1},
                      {"p90 bucket 0.9 1 inf in seconds", 1},
                      {"size sum in bytes", 2048},
                      {"size count in bytes", 1},
                      {"waiting", 4},
                      {"dotted", 7}}))
        << format;
    EXPECT_EQ(scrape.problems(), "");
  }
}

TEST(MetricsFeed, TakesEverySpellingOfASample) {
  for (const char* page :
       {"x{a=\"b\"} 25", "\xEF\xBB\xBFx{a=\"b\"} 25\r\n# EOF\r\n", "\n \tx \t{ a = \"b\" , }\t+2.5E1  -170 \n",
        "x{a=\"b\"}025.", "{\"x\",\"a\"=\"b\"} 25 1.5 # {id=\"} 1\"} 3 4\n", "x{a=\"b\"} 25 # {} 1\n",
        "# TYPE\n# anything\nx{a=\"b\"} 1 10\nx{a=\"b\"} 25 20\nxy 3\nx{a=\"c\"} 9\nother{ broken\n",
        "x{a=\"b\",n=\"\\d\"} 25\nx{a=\"b\",n=\"1\"} NaN\nx{a=\"b\",n=\"2\"} -Infinity\nx{a=\"b\",n=\"3\"} 1e999\n"}) {
    Scrapes scrape({"x: x{a=\"b\"}"});
    scrape(page);
    EXPECT_EQ(scrape(page), (Totals{{"x", 25}})) << page;
  }
}

TEST(MetricsFeed, ABadPageChangesNothing) {
  Scrapes scrape({"x: x_total"});
  scrape("x_total 1");
  EXPECT_TRUE(fails_with(scrape.read("<html>Sign in</html>"), "no Prometheus text; it starts with \"<html>"));
  EXPECT_TRUE(fails_with(scrape.read(R"({"status": "up"})"), "no Prometheus text"));
  EXPECT_TRUE(fails_with(scrape.read(""), "empty"));
  EXPECT_TRUE(fails_with(scrape.read("a 1\nx_total 1,5"), "line 2: expected a number as the value in \"x_total 1,5\""));
  EXPECT_TRUE(fails_with(scrape.read("x_total{a=\"b} 1"), "a closing quote"));
  EXPECT_TRUE(fails_with(scrape.read("x_total{a=b} 1"), "expected labels"));
  EXPECT_TRUE(fails_with(scrape.read("x_total 1 kB"), "a time stamp"));
  EXPECT_EQ(scrape("x_total 9"), (Totals{{"x", 8}}));
  EXPECT_EQ(std::pair(scrape.timing().duration, scrape.timing().interval), std::pair(80 * kSecond, 10 * kSecond));
  EXPECT_EQ(scrape("x_total 99", kHour), Totals());
  EXPECT_EQ(scrape("x_total 100"), (Totals{{"x", 1}}));
}

TEST(MetricsFeed, EachSeriesIsResetByItself) {
  Scrapes scrape({"x: x_total"});
  scrape("x_total{a=\"1\",b=\"1\"} 100\nx_total{a=\"2\"} 50\nx_created{a=\"2\"} 7");
  EXPECT_EQ(scrape("x_total{b=\"1\",a=\"1\"} 400\nx_total{a=\"2\"} 3\nx_created{a=\"2\"} 7"), (Totals{{"x", 303}}));
  EXPECT_EQ(scrape("x_total{a=\"2\"} 5\nx_created{a=\"2\"} 8\nx_total{a=\"new\"} 2"), (Totals{{"x", 7}}));
  EXPECT_EQ(scrape("x_total{a=\"1\",b=\"1\"} 401"), (Totals{{"x", 1}}));
  EXPECT_EQ(scrape("y 1"), Totals());
  EXPECT_EQ(scrape("x_total{a=\"1\",b=\"1\"} 900"), Totals());
}

TEST(MetricsFeed, ASeriesThatComesLaterStartsFromZero) {
  Scrapes scrape({"errors: e_total{code=\"500\"}"});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(scrape("e_total{code=\"200\"} 7\n"), Totals());
  EXPECT_EQ(scrape("e_total{code=\"500\"} 50\n"), (Totals{{"errors", 50}}));
  EXPECT_EQ(scrape("other 1\n"), Totals());
  EXPECT_EQ(scrape("e_total{code=\"500\"} 3\n"), (Totals{{"errors", 3}}));  // It has restarted.
}

TEST(MetricsFeed, ASeriesThatOnlyTheFirstScrapeLacksIsNotCountedWhole) {
  Scrapes scrape({"x: x_total"});
  scrape("y 1");
  EXPECT_EQ(scrape("x_total 1000000"), Totals());
  EXPECT_EQ(scrape("x_total 1000100"), (Totals{{"x", 100}}));
}

TEST(MetricsFeed, TheIncreasesOfAHistogramAddUpToAllThatWasObserved) {
  std::mt19937 random(4);
  Scrapes scrape({"mean: h", "p: {selector: h, quantile: 0.5}", "requests: h"});
  std::map<int, std::array<int, 3>> series;  // The count up to 0, the whole count, and the sum.
  Totals expected;
  Totals got;
  for (int round = 0, restarts = 0; round < 200; ++round) {
    if (random() % 20 == 0) series.clear(), ++restarts;
    for (int i = 0; i < 5; ++i) {
      const int value = static_cast<int>(random() % 9) - 4;
      auto& [low, count, sum] = series[static_cast<int>(random() % 4)];
      low += value <= 0 ? 1 : 0, ++count, sum += value;
      if (round == 0) continue;
      ++expected["mean count"], ++expected["requests"], expected["mean sum"] += value;
      ++expected[value <= 0 ? "p bucket 0.5 0 0" : "p bucket 0.5 0 inf"];
    }
    std::string page;
    for (const auto& [id, n] : series) {
      page +=
          fmt::format("h_bucket{{i=\"{0}\",le=\"+Inf\"}} {2}\nh_bucket{{le=\"0.0\",i=\"{0}\"}} {1}\n", id, n[0], n[1]);
      page += fmt::format("h_count{{i=\"{0}\"}} {1}\nh_sum{{i=\"{0}\"}} {2}\nh_created{{i=\"{0}\"}} {3}\n", id, n[1],
                          n[2], restarts);
    }
    for (const auto& [name, total] : scrape(page)) got[name] += total;
  }
  EXPECT_EQ(got, expected);
}

TEST(MetricsFeed, TheTypeAndUnitComeFromThePageTheNameOrTheSetting) {
  Scrapes scrape({"a: a_count", "b: b_bytes_total", "c: {selector: c, type: counter}", "d: d_milliseconds",
                  "e: e_seconds_count", "requests: f"});
  scrape(
      "# TYPE a_count gauge\na_count 1\nb_bytes_total 1\n# TYPE c gauge\nc 1\nd_milliseconds 1\ne_seconds_count 1\nf "
      "1");
  EXPECT_EQ(scrape("# TYPE a_count gauge\na_count 5\nb_bytes_total 5\n# TYPE c gauge\nc 5\nd_milliseconds "
                   "500\ne_seconds_count 5\nf 5"),
            (Totals{{"a", 5}, {"b in bytes", 4}, {"c", 4}, {"d in seconds", 0.5}, {"e", 4}, {"requests", 4}}));
}

TEST(MetricsFeed, SaysWhyASeriesCannotBeFollowed) {
  EXPECT_EQ(problem_of("r: http_request_total", "http_requests_total 1"),
            "r: the target has no http_request_total (did you mean http_requests_total?)");
  EXPECT_EQ(problem_of("r: x{code=\"500\"}", "x{status=\"200\"} 1"),
            "r: no series of x matches the selector; one has {status=\"200\"}");
  EXPECT_EQ(problem_of("r: x", "# TYPE x counter\n"), "r: x has no series yet");
  const std::string summary = "# TYPE x summary\nx{quantile=\"0.5\"} 1\nx_sum 1\nx_count 1";
  EXPECT_NE(problem_of("r: x{quantile=\"0.5\"}", summary).find("do not add up"), std::string::npos);
  EXPECT_NE(problem_of("r: {selector: x, quantile: 0.5}", summary).find("only a histogram"), std::string::npos);
  EXPECT_NE(problem_of("r: {selector: x, quantile: 0.5}", "x_bucket{le=\"+Inf\"} 1").find("native"), std::string::npos);
  EXPECT_NE(problem_of("requests: x", "# TYPE x gauge\nx 1").find("type: counter"), std::string::npos);
}

TEST(MetricsFeed, WhatIsOverALimitDoesNotHoldTheOthersBack) {
  std::string page = "one 1\nh_bucket{le=\"1\"} 1\nh_bucket{le=\"2\"} 1\nh_bucket{le=\"+Inf\"} 1\n";
  for (size_t i = 0; i < MetricFamily::kMostMembers + 1; ++i) page += fmt::format("many{{i=\"{}\"}} 1\n", i);
  Scrapes scrape({"many: many", "p: {selector: h, quantile: 0.5}", "one: one"}, {.max_sample_types = 2});
  scrape(page);
  EXPECT_EQ(scrape(page), (Totals{{"one", 1}}));
  EXPECT_NE(scrape.problems().find("many: more than 100000 series"), std::string::npos);
  EXPECT_NE(scrape.problems().find("max_sample_types"), std::string::npos);
}

}  // namespace
}  // namespace ingle
