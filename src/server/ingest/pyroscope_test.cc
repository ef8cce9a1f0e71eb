#include "server/ingest/pyroscope.h"

#include "base/gzip.h"
#include "base/testing/results.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

constexpr int64_t kT = 1'700'000'000;  // Seconds.
constexpr Nanos kNow = (kT + 1000) * kSecond;

std::string body_of(const std::string& type, int64_t second = 0, int64_t seconds = 0) {
  Profile profile = testing::profile_of({{"main", 1}}, {type, "count"});
  profile.metadata.time = second * kSecond;
  profile.metadata.duration = seconds * kSecond;
  return write_pprof(profile);
}

Result<Upload> ingest(Request::Fields parameters, std::string body = body_of("cpu"),
                      const std::string& content_type = "") {
  parameters.emplace("name", "shop");
  return read_ingest_request({"POST", "/ingest", parameters, {{"content-type", content_type}}, std::move(body)}, {},
                             kNow);
}

// Seconds after kT, and the length.
std::pair<int64_t, int64_t> times(const Request::Fields& parameters, const std::string& body) {
  const Timing timing = must(ingest(parameters, body)).timing;
  return {timing.start / kSecond - kT, timing.duration / kSecond};
}

std::string part(const std::string& name, const std::string& content) {
  return "--edge\r\nContent-Disposition: form-data; filename=\"x\"; name=\"" + name + "\"\r\n\r\n" + content + "\r\n";
}

TEST(Ingest, ReadsTheNameAndItsLabels) {
  const auto labels = [](const char* name) { return must(ingest({{"name", name}})).series.labels; };
  EXPECT_EQ(labels("my.shop"), (Labels{{"service_name", "my.shop"}}));
  EXPECT_EQ(labels("shop{}"), (Labels{{"service_name", "shop"}}));
  EXPECT_EQ(labels(" shop { a.b = x=y , c=1,c=2, empty=, __hidden=1,__session_id__=7} "),
            (Labels{{"service_name", "shop"}, {"a.b", "x=y"}, {"c", "2"}, {"__session_id__", "7"}}));
  EXPECT_EQ(labels("app{service_name=till}"), (Labels{{"service_name", "till"}}));
  EXPECT_TRUE(fails_with(ingest({{"name", ""}}), "name is missing"));
  EXPECT_TRUE(fails_with(ingest({{"name", "shop{"}}), "does not end in }"));
  EXPECT_TRUE(fails_with(ingest({{"name", "shop{a}"}}), "no ="));
  EXPECT_TRUE(fails_with(ingest({{"name", "{a=b}"}}), "names no service"));
}

TEST(Ingest, NamesTheProfileByItsTypes) {
  const auto name = [](const char* type) { return must(ingest({}, body_of(type))).series.name; };
  EXPECT_EQ(name("cpu"), "process_cpu");
  EXPECT_EQ(name("inuse_space"), "memory");
  EXPECT_EQ(name("goroutines"), "goroutine");
  EXPECT_EQ(name("delay"), "delay");
  EXPECT_EQ(must(ingest({{"name", "shop{__name__=block}"}}, body_of("delay"))).series.name, "block");
}

TEST(Ingest, TheNameSaysWhatFoldedCountsAre) {
  const Upload cpu = must(ingest({{"name", "my.shop"}, {"sampleRate", "0"}}, "main;f 3\nmain 0.5\n"));
  EXPECT_EQ(cpu.series.name, "process_cpu");
  EXPECT_EQ(testing::stacks_of(cpu.profile), (testing::Stacks{{"main;f", 30'000'000}, {"main", 5'000'000}}));

  const Upload wall = must(ingest({{"name", "shop.wall{a=b}"}, {"sampleRate", "1000"}}, "main 3\n"));
  EXPECT_EQ(wall.series.labels.at("service_name"), "shop");
  EXPECT_EQ(wall.profile.columns[0].total(), Number(int64_t{3'000'000}));

  const Upload heap = must(ingest({{"name", "shop.inuse_space"}}, "main 3\n"));
  EXPECT_EQ(heap.profile.columns[0].type, (SampleType{"inuse_space", "bytes", Kind::kGauge}));
  EXPECT_EQ(heap.profile.columns[0].total(), Number(int64_t{3}));
  EXPECT_TRUE(fails_with(ingest({{"sampleRate", "-1"}}, "main 3\n"), "sampleRate: "));
}

TEST(Ingest, TheProfilesOwnTimeWins) {
  const Request::Fields stated = {{"from", std::to_string(kT + 100)}, {"until", std::to_string(kT + 115)}};
  EXPECT_EQ(times(stated, body_of("cpu", kT, 30)), std::pair(int64_t{0}, int64_t{30}));
  EXPECT_EQ(times(stated, body_of("alloc_space", kT, 30)), std::pair(int64_t{-30}, int64_t{30}));
  EXPECT_EQ(times(stated, body_of("goroutine", kT)), std::pair(int64_t{0}, int64_t{15}));
  EXPECT_EQ(times(stated, body_of("inuse_space", kT + 115)), std::pair(int64_t{100}, int64_t{15}));
  EXPECT_EQ(times(stated, body_of("cpu", 1'700'000)), std::pair(int64_t{100}, int64_t{15}));
  EXPECT_EQ(times({{"from", "0"}, {"until", ""}}, body_of("cpu")), std::pair(int64_t{990}, int64_t{10}));
}

TEST(Ingest, AFileOlderThanTheStoreKeepsIsStoredAtFrom) {
  const Request request{
      "POST", "/ingest", {{"name", "shop"}, {"from", std::to_string(kT)}}, {}, body_of("cpu", kT - 9000, 30)};
  const Upload upload = must(read_ingest_request(request, {}, kNow, {kNow - kHour, kNow}));
  EXPECT_EQ(upload.timing.start, kT * kSecond);
  EXPECT_EQ(upload.profile.warnings.size(), 1U);
  const Request undated{"POST", "/ingest", {{"name", "shop"}}, {}, request.body};
  EXPECT_TRUE(fails_with(read_ingest_request(undated, {}, kNow, {kNow - kHour, kNow}), "give from=now"));
}

TEST(Ingest, TheUnitOfATimeGoesByItsDigits) {
  for (const char* from : {"1700000000", "1700000000000", "1700000000000000", "1700000000000000000", "now-1000s"}) {
    EXPECT_EQ(times({{"from", from}}, body_of("cpu")).first, 0) << from;
  }
  EXPECT_EQ(times({{"from", "20231115"}}, body_of("cpu")).first, 6400);
  EXPECT_TRUE(fails_with(ingest({{"until", "soon"}}), "until: \"soon\" is not a time"));
}

TEST(Ingest, TakesTheGoAgentsMultipartForm) {
  const std::string type = "multipart/form-data; boundary=\"edge\"";
  const std::string profile = part("profile", std::string(Gzip().compress(body_of("delay"))));
  const std::string config = part("sample_type_config", R"({"delay":{"display-name":"mutex_duration"},"x":{}})");
  const Upload upload = must(ingest({}, profile + config + "--edge--\r\n", type));
  EXPECT_EQ(upload.series.name, "mutex");
  EXPECT_EQ(upload.body_hash, must(ingest({}, body_of("delay"))).body_hash);

  EXPECT_TRUE(fails_with(ingest({}, config + "--edge--", type), "no part named profile"));
  EXPECT_TRUE(fails_with(ingest({}, profile + profile + "--edge--", type), "a second part named \"profile\""));
  EXPECT_TRUE(fails_with(ingest({}, profile + part("sample_type_config", "[") + "--edge--", type), "no JSON object"));
  for (size_t size = 0; size < profile.size() + 8; ++size) {
    EXPECT_FALSE(ingest({}, (profile + "--edge--").substr(0, size), type)) << size;
  }
}

}  // namespace
}  // namespace ingle
