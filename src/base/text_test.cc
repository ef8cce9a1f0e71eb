#include "base/text.h"

#include "base/json_writer.h"
#include "base/metrics.h"
#include "base/testing/results.h"

namespace ingle {
namespace {

using namespace std::string_literals;

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("naïve 函数"), "naïve 函数");
  EXPECT_EQ(printable("a\x1b[2Jb\n"), "a\\x1b[2Jb\\x0a");
  EXPECT_EQ(printable("\u202Efdp\u202C \u2067x\u2069"), R"(\xe2\x80\xaefdp\xe2\x80\xac \xe2\x81\xa7x\xe2\x81\xa9)");
  EXPECT_EQ(printable("שלום… می\u200Cرود"), "שלום… می\u200Cرود");
  EXPECT_EQ(printable("\xC2\x9B"), "\\xc2\\x9b");
  EXPECT_EQ(printable("\xC0\xAF|\xED\xA0\x80|\xE2\x82"), "\\xc0\\xaf|\\xed\\xa0\\x80|\\xe2\\x82");
}

TEST(Text, ReadsFilesAsEditorsSaveThem) {
  EXPECT_EQ(to_utf8("\xEF\xBB\xBFkey"), "key");
  EXPECT_EQ(to_utf8("\xFF\xFEk\0\xE9\0\x3D\xD8\x25\xDD"s), "ké🔥");
  EXPECT_EQ(to_utf8("\xFE\xFF\0k\0\xE9\xD8\x3D"s), "ké\xEF\xBF\xBD");
}

TEST(Text, SuggestsOnlyCloseWords) {
  EXPECT_EQ(closest_word("scrape_intreval", {"scrape_timeout", "scrape_interval"}), "scrape_interval");
  EXPECT_EQ(closest_word("relabel", {"scheme", "params"}), std::nullopt);
}

TEST(JsonWriter, KeepsIntegersExactAndTextValid) {
  const std::string text = json_object([](JsonWriter& json) {
    json.field("big", Number(INT64_MAX));
    json.field("part", Number(0.1));
    json.field("text", "a\"\\\n\xFFé\xC2\x9B");
    json.field("none", std::optional<double>());
    json.key("list").objects(std::vector<int>{1, 2}, [&](int n) { json.field("odd", n == 1); });
    json.key("empty").array(std::vector<int>());
  });
  EXPECT_EQ(text, R"({"big":9223372036854775807,"part":0.1,"text":"a\"\\\u000a\ufffdé\u009b","none":null,)"
                  R"("list":[{"odd":true},{"odd":false}],"empty":[]})"
                  "\n");
}

TEST(Metrics, WritesPrometheusText) {
  constexpr Metric kJobs{"jobs_total", Metric::kCounter, "Jobs."};
  Metrics metrics;
  metrics.add(kJobs, {{"name", "a\"b"}, {"result", "ok"}});
  metrics.add(kJobs, {{"name", "a\"b"}, {"result", "ok"}}, 2);
  EXPECT_EQ(metrics.text(),
            "# HELP jobs_total Jobs.\n# TYPE jobs_total counter\njobs_total{name=\"a\\\"b\",result=\"ok\"} 3\n");
}

TEST(Text, SizesTakeTheUsualUnits) {
  EXPECT_EQ(parse_amount("4096"), 4096U);
  EXPECT_EQ(parse_amount("1.5 GiB"), uint64_t{3} << 29);
  EXPECT_EQ(parse_amount("512Mi"), uint64_t{1} << 29);
  EXPECT_EQ(parse_amount("2TB"), 2'000'000'000'000U);
  for (const char* bad : {"", "0", "-1MiB", "1.5", "5m", "GiB", "9999999TiB", "infGB"})
    EXPECT_FALSE(parse_amount(bad)) << bad;
}

}  // namespace
}  // namespace ingle
