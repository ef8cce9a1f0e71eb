// The form and the subtraction. tests/e2e/datadog_test.go follows whole uploads through the server.
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"
#include "server/ingest/cumulative_uploads.h"
#include "server/ingest/datadog_event.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using Change = CumulativeUploads::Change;

constexpr std::string_view kFormType = "multipart/form-data; boundary=edge";
constexpr Nanos kStart = 1'700'000'000 * kSecond;

std::string part(const std::string& name, const std::string& file, const std::string& content) {
  return "--edge\r\nContent-Disposition: form-data; name=\"" + name + "\"" +
         (file.empty() ? "" : "; filename=\"" + file + "\"") + "\r\n\r\n" + content + "\r\n";
}

Result<DatadogEvent> event_of(const std::string& json) {
  const std::string body = part("event", "event.json", json) + "--edge--";
  INGLE_ASSIGN(DatadogForm form, read_datadog_form(kFormType, body, {}));
  return form.event;
}

TEST(DatadogEvent, KeepsTheTagsThatStayTheSame) {
  const DatadogEvent event = must(event_of(
      R"({"tags_profiler": "service:old, env:prod,canary,url:http://a:1,empty:,:x,,profile_seq:7,snapshot:periodic,)"
      R"(go_execution_traced:yes,_dd.profiler.a:true,runtime-id:abc,__name__:x,service:my shop", "family": "Go",)"
      R"("info": {"tags_profiler": "a:b"}, "start": "2023-11-14T22:13:20.5Z", "end": "2023-11-14T23:14:20+01:00"})"));
  EXPECT_EQ(event.labels, (Labels{{"service_name", "my shop"},
                                  {"env", "prod"},
                                  {"canary", "true"},
                                  {"url", "http://a:1"},
                                  {"__session_id__", "abc"}}));
  EXPECT_EQ(event.family, "go");
  EXPECT_EQ(event.sequence, 7);
  EXPECT_EQ(event.times.from, kStart + kSecond / 2);
  EXPECT_EQ(event.times.until, kStart + kMinute);
  EXPECT_TRUE(event.warnings.empty());
}

TEST(DatadogEvent, AddsUpEndpointCountsAndSurvivesBadOnes) {
  const auto with_counts = [](const std::string& counts) {
    return must(event_of(R"({"endpoint_counts": )" + counts + R"(, "tags_profiler": "service:shop"})"));
  };
  EXPECT_EQ(with_counts(R"({"GET /a": 30, "GET /b": 12})").requests, 42);
  EXPECT_EQ(with_counts(R"({"GET /a": 0})").requests, 0);
  for (const char* none : {"null", "{}"}) {
    EXPECT_EQ(with_counts(none).requests, std::nullopt);
    EXPECT_TRUE(with_counts(none).warnings.empty());
  }
  for (const char* bad : {"[1]", "true", R"({"a": -1})", R"({"a": "many"})", R"({"a": 18446744073709551615})"}) {
    const DatadogEvent event = with_counts(bad);
    EXPECT_EQ(event.requests, std::nullopt) << bad;
    EXPECT_EQ(event.warnings.size(), 1) << bad;
    EXPECT_EQ(label_value(event.labels, kServiceLabel), "shop") << bad;
  }
}

TEST(DatadogEvent, TakesWhatCanBeUnderstood) {
  const DatadogEvent event =
      must(event_of("\xEF\xBB\xBF{\"tags_profiler\": \"service:caf\xE9\", \"start\": \"soon\"}\n"));
  EXPECT_TRUE(label_value(event.labels, kServiceLabel).starts_with("caf"));
  EXPECT_EQ(event.times.from, std::nullopt);
  EXPECT_FALSE(event.warnings.empty());
  EXPECT_TRUE(fails_with(event_of(R"({"tags_profiler": "serv)"), "event.json: "));
  EXPECT_TRUE(fails_with(read_datadog_form("text/plain", "", {}), "multipart/form-data"));
}

TEST(DatadogEvent, ReadsTheFieldsOfVersion3AndJavasNames) {
  const std::string body = part("family", "", "go") + part("start", "", "2023-11-14T22:13:20Z") +
                           part("tags[]", "", "service:shop") + part("tags[]", "", "env:prod") +
                           part("data[cpu.pprof]", "pprof-data", "one") + part("main", "main.jfr", "two") + "--edge--";
  const DatadogForm form = must(read_datadog_form(kFormType, body, {}));
  EXPECT_EQ(form.event.labels, (Labels{{"service_name", "shop"}, {"env", "prod"}}));
  EXPECT_EQ(form.event.times.from, kStart);
  ASSERT_EQ(form.files.size(), 2);
  EXPECT_EQ(form.files[0].name, "cpu.pprof");
  EXPECT_EQ(form.files[1].name, "main.jfr");
  EXPECT_EQ(form.files[1].content, "two");
}

std::string mutex_of(const Stacks& stacks) {
  return write_pprof(testing::profile_of(stacks, {"delay", "nanoseconds"}));
}

Change send(CumulativeUploads& uploads, const std::string& key, int64_t delay, int minute) {
  const Nanos time = kStart + minute * kMinute;
  return must(uploads.next(key, mutex_of({{"lock", delay}}), time, time));
}

Stacks stacks_in(const Change& change) { return testing::stacks_of(must(read_profile(*change.pprof, {}))); }

TEST(CumulativeUploads, DeltasAddUpToTheGrowthWhateverIsLostOrSentTwice) {
  std::mt19937 random(9);
  CumulativeUploads uploads;
  Stacks totals = {{"main;lock", 5}};
  EXPECT_EQ(must(uploads.next("a", mutex_of(totals), kStart, kStart)).kind, Change::kFirst);
  Stacks sum = totals;
  Nanos last = kStart;
  for (int minute = 1; minute <= 50; ++minute) {
    totals["main;f" + std::to_string(random() % 8)] += static_cast<int64_t>(1 + random() % 100);
    if (minute < 50 && random() % 4 == 0) continue;
    const Nanos taken = kStart + minute * kMinute;
    const Change change = must(uploads.next("a", mutex_of(totals), taken, taken));
    ASSERT_EQ(change.kind, Change::kDelta);
    EXPECT_EQ(change.since, std::exchange(last, taken));
    EXPECT_EQ(stacks_in(must(uploads.next("a", mutex_of(totals), taken, taken))), stacks_in(change));
    for (const auto& [stack, value] : stacks_in(change)) sum[stack] += value;
  }
  EXPECT_EQ(sum, totals);
}

TEST(CumulativeUploads, NeverGivesAWholeLifeAsADelta) {
  CumulativeUploads uploads;
  send(uploads, "a", 1000, 0);
  EXPECT_EQ(send(uploads, "b", 2000, 1).kind, Change::kFirst);
  EXPECT_EQ(stacks_in(send(uploads, "a", 1200, 2)), (Stacks{{"lock", 200}}));
  EXPECT_EQ(send(uploads, "a", 1100, 1).kind, Change::kLate);
  EXPECT_EQ(send(uploads, "a", 50, 3).kind, Change::kFirst);  // A restart.
  EXPECT_FALSE(uploads.next("a", "\xff", kStart + 4 * kMinute, kStart + 4 * kMinute));
  EXPECT_EQ(stacks_in(send(uploads, "a", 80, 5)), (Stacks{{"lock", 30}}));
  EXPECT_EQ(send(uploads, "a", 90, 70).kind, Change::kFirst);   // After a long silence.
  EXPECT_EQ(send(uploads, "a", 95, -70).kind, Change::kFirst);  // The clock was set back.
  EXPECT_EQ(stacks_in(send(uploads, "a", 99, -69)), (Stacks{{"lock", 4}}));
}

TEST(CumulativeUploads, ForgetsTheQuietestWhenItsMemoryIsFull) {
  CumulativeUploads uploads(kMiB);
  send(uploads, "quiet", 1, 0);
  for (int i = 0; i < 40; ++i) {
    EXPECT_EQ(send(uploads, "busy", 1 + i, i).kind, i == 0 ? Change::kFirst : Change::kDelta);
    send(uploads, std::to_string(i) + std::string(100'000, 'x'), 1, i);
  }
  EXPECT_EQ(send(uploads, "quiet", 2, 40).kind, Change::kFirst);
}

}  // namespace
}  // namespace ingle
