#include "server/ingest/pyroscope.h"

#include "base/gzip.h"
#include "base/protobuf.h"
#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/pprof.h"
#include "store/testing/uploads.h"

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

struct Ingested {
  std::vector<Upload> uploads;
  std::vector<std::string> repairs;
};

Result<Ingested> ingest_all(Request::Fields parameters, std::string body, const std::string& content_type = "") {
  static testing::TestStore store;  // Nothing is committed to it.
  store.clock.set(kNow);
  Metrics metrics;
  Intake intake(*store, {}, metrics);
  Delivery delivery(intake, "ingest", "anonymous");
  parameters.emplace("name", "shop");
  const Request request{"POST", "/ingest", parameters, {{"content-type", content_type}}, std::move(body)};
  INGLE_TRY(read_ingest_request(request, delivery));
  if (!delivery.refusals().empty()) return Failure(delivery.refusals()[0]);
  return Ingested{delivery.waiting(), delivery.repairs()};
}

Result<Upload> ingest(const Request::Fields& parameters, std::string body = body_of("cpu"),
                      const std::string& content_type = "") {
  INGLE_ASSIGN(const Ingested all, ingest_all(parameters, std::move(body), content_type));
  EXPECT_EQ(all.uploads.size(), 1U);
  return all.uploads.at(0);
}

using Totals = std::map<std::string, double>;

Totals totals_of(const Result<Ingested>& all) {
  Totals totals;
  for (const Upload& upload : must(all).uploads) {
    for (const Column& column : upload.profile.columns) {
      totals[upload.series.name + ":" + column.type.name] = as_double(column.total());
    }
  }
  return totals;
}

constexpr const char* kForm = "multipart/form-data; boundary=\"edge\"";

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
  EXPECT_EQ(labels("shop{a=b"), (Labels{{"service_name", "shop"}, {"a", "b"}}));
  EXPECT_EQ(labels("shop{"), (Labels{{"service_name", "shop"}}));
  EXPECT_EQ(labels("shop{a,b=1, 2,c-d e={x}}"), (Labels{{"service_name", "shop"}, {"b", "1, 2"}, {"c-d e", "{x}"}}));
  EXPECT_EQ(labels("{a=b}"), (Labels{{"service_name", "unknown_service"}, {"a", "b"}}));
  EXPECT_EQ(labels("team/my shop.v2"), (Labels{{"service_name", "team/my shop.v2"}}));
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
  EXPECT_EQ(times(stated, body_of("wall", kT + 115, 15)), std::pair(int64_t{100}, int64_t{15}));
  EXPECT_EQ(times(stated, body_of("goroutine", kT)), std::pair(int64_t{0}, int64_t{15}));
  EXPECT_EQ(times(stated, body_of("inuse_space", kT + 115)), std::pair(int64_t{100}, int64_t{15}));
  EXPECT_EQ(times(stated, body_of("cpu", 1'700'000)), std::pair(int64_t{100}, int64_t{15}));
  EXPECT_EQ(times({{"from", "0"}, {"until", ""}}, body_of("cpu")), std::pair(int64_t{990}, int64_t{10}));
}

TEST(Ingest, AFileOlderThanTheStoreKeepsIsStoredAtFrom) {
  const std::string old = body_of("cpu", kT - 40 * kDay / kSecond, 30);
  EXPECT_EQ(must(ingest({{"from", std::to_string(kT)}}, old)).timing.start, kT * kSecond);
  EXPECT_TRUE(fails_with(ingest({}, old), "give from=now"));
}

TEST(Ingest, TheUnitOfATimeGoesByItsDigits) {
  for (const char* from : {"1700000000", "1700000000000", "1700000000000000", "1700000000000000000", "now-1000s"}) {
    EXPECT_EQ(times({{"from", from}}, body_of("cpu")).first, 0) << from;
  }
  EXPECT_EQ(times({{"from", "20231115"}}, body_of("cpu")).first, 6400);
  EXPECT_TRUE(fails_with(ingest({{"until", "soon"}}), "until: \"soon\" is not a time"));
}

TEST(Ingest, TakesTheGoAgentsMultipartForm) {
  const std::string profile = part("profile", std::string(Gzip().compress(body_of("delay"))));
  const std::string config = part("sample_type_config", R"({"delay":{"display-name":"mutex_duration"},"x":{}})");
  const Upload upload = must(ingest({}, profile + config + "--edge--\r\n", kForm));
  EXPECT_EQ(upload.series.name, "mutex");
  EXPECT_EQ(upload.body_hash, must(ingest({}, body_of("delay"))).body_hash);

  EXPECT_TRUE(fails_with(ingest({}, config + "--edge--", kForm), "no part named profile"));
  EXPECT_TRUE(fails_with(ingest({}, profile + profile + "--edge--", kForm), "a second part named \"profile\""));
  const Ingested misread = must(ingest_all({}, profile + part("sample_type_config", "[") + "--edge--", kForm));
  EXPECT_EQ(misread.uploads.size(), 1U);
  EXPECT_NE(misread.repairs.at(0).find("no JSON object"), std::string::npos);
  EXPECT_TRUE(must(ingest_all({}, part("profile", "") + "--edge--", kForm)).uploads.empty());
  for (size_t size = 0; size < profile.size() + 8; ++size) {
    EXPECT_FALSE(ingest({}, (profile + "--edge--").substr(0, size), kForm)) << size;
  }
}

TEST(Ingest, TheConfigurationCanMakeATypeAGauge) {
  const std::string config = part("sample_type_config", R"({"sockets":{"aggregation":"average"}})");
  const Upload upload = must(ingest({}, part("profile", body_of("sockets")) + config + "--edge--", kForm));
  EXPECT_EQ(upload.profile.columns[0].type.kind, Kind::kGauge);
}

TEST(Ingest, SubtractsOnlyWhatComesWithTheProfileBefore) {
  const auto growth = [](const char* name) {
    const auto file = [&](const testing::Stacks& stacks) {
      return write_pprof(testing::profile_of(stacks, {name, "bytes"}));
    };
    const std::string form = part("profile", file({{"a", 9}, {"b", 1}, {"c", 2}})) +
                             part("prev_profile", file({{"a", 4}, {"b", 3}})) + "--edge--";
    return testing::stacks_of(must(ingest({}, form, kForm)).profile);
  };
  EXPECT_EQ(growth("alloc_space"), (testing::Stacks{{"a", 5}, {"c", 2}}));
  EXPECT_EQ(growth("inuse_space"), (testing::Stacks{{"a", 9}, {"b", 1}, {"c", 2}}));
}

TEST(Ingest, ReadsEveryFormOfCounts) {
  using namespace std::string_literals;
  const auto stacks = [](const char* format, const std::string& body) {
    return testing::stacks_of(must(ingest({{"name", "shop.samples"}, {"format", format}}, body)).profile);
  };
  const testing::Stacks expected = {{"a;b", 2}, {"a;c 7", 1}};
  EXPECT_EQ(stacks("lines", "a;b\r\na;c 7\n\na;b"), expected);
  EXPECT_EQ(stacks("folded", "a;b 2\na;c 7 1\n"), expected);
  EXPECT_EQ(stacks("folded", "a;c 7 1\n"), (testing::Stacks{{"a;c 7", 1}}));
  const std::string trie = "\0\0\1\2a;\0\2\1b\2\0\3c 7\1\0"s;
  const std::string tree = "\0\0\1\1a\0\2\1b\2\0\3c 7\1\0"s;
  EXPECT_EQ(stacks("trie", trie), expected);
  EXPECT_EQ(stacks("tree", tree), expected);
  for (size_t size = 0; size < tree.size(); ++size) {
    EXPECT_TRUE(fails_with(ingest({{"format", "tree"}}, tree.substr(0, size)), "cut off")) << size;
  }
}

TEST(Ingest, TakesApartTheFramesOfRubyAndPython) {
  const auto stacks = [](const char* spy, const char* body) {
    return testing::stacks_of(must(ingest({{"name", "shop.samples"}, {"spyName", spy}}, body)).profile);
  };
  EXPECT_EQ(stacks("rbspy", "<main> - /a - b/shop.rb:3;sleep [c function] - (unknown) 2\n"),
            (testing::Stacks{{"<main>:3;sleep [c function]", 2}}));
  EXPECT_EQ(stacks("pyspy", "shop.py:3 - main;pay (shop.py:9) 2\n"), (testing::Stacks{{"main:3;pay:9", 2}}));
}

TEST(Ingest, TheNameSaysWhatSpeedscopesWeightsAre) {
  const auto totals = [](const char* name, const std::string& unit) {
    const std::string file = R"({"shared":{"frames":[{"name":"f"}]},"profiles":[{"type":"sampled","unit":")" + unit +
                             R"(","samples":[[0]],"weights":[3]}]})";
    return totals_of(ingest_all({{"name", name}, {"format", "speedscope"}}, file));
  };
  EXPECT_EQ(totals("shop", "milliseconds"), (Totals{{"process_cpu:cpu", 3e6}}));
  EXPECT_EQ(totals("shop.wall", "seconds"), (Totals{{"wall:wall", 3e9}}));
  EXPECT_EQ(totals("shop", "none"), (Totals{{"process_cpu:cpu", 3e7}}));
  EXPECT_EQ(totals("shop.inuse_space", "bytes"), (Totals{{"memory:inuse_space", 3}}));
}

TEST(Ingest, AJavaAgentsRecordingGivesTheUsualTypes) {
  const auto totals = [](const std::string& name, const std::string& labels = "") {
    const std::string form = part("jfr", testing::data_file("jfr/" + name + ".jfr.gz")) + part("labels", labels);
    return totals_of(ingest_all({{"from", "now"}}, form + "--edge--", kForm));
  };
  EXPECT_EQ(totals("jdk17"), (Totals{{"process_cpu:cpu", 30e7},
                                     {"memory:alloc_space", 10739856 + 12919336},
                                     {"memory:alloc_objects", 94973},
                                     {"memory:alloc_in_new_tlab_objects", 59},
                                     {"memory:alloc_in_new_tlab_bytes", 10739856},
                                     {"memory:alloc_outside_tlab_objects", 1241},
                                     {"memory:alloc_outside_tlab_bytes", 12919336},
                                     {"mutex:contentions", 1},
                                     {"mutex:delay", 199902414},
                                     {"jfr:jdk.ThreadSleep", 1},
                                     {"jfr:jdk.ThreadSleep.duration", 200100645},
                                     {"jfr:shop.Order", 2},
                                     {"jfr:shop.Order.payload", 120}}));
  EXPECT_EQ(totals("async-wall", "\xff"), (Totals{{"process_cpu:cpu", 292 * 2e7}, {"wall:wall", 2155 * 2e7}}));
}

TEST(Ingest, OldAgentsAreUnderstood) {
  EXPECT_EQ(totals_of(ingest_all({{"spyName", "rbspy"}, {"sampleRate", "50"}}, body_of("samples"))),
            (Totals{{"process_cpu:cpu", 2e7}, {"process_cpu:samples", 1}}));

  ProtoWriter dotnet;
  dotnet.message(1, [&] { dotnet.number(1, 1); });
  dotnet.message(2, [&] {
    dotnet.number(1, 5);
    dotnet.number(2, 64);
  });
  dotnet.message(4, [&] {
    dotnet.number(1, 5);
    dotnet.message(4, [&] { dotnet.number(1, 5); });
  });
  dotnet.message(5, [&] { dotnet.number(2, 2); });
  for (const char* text : {"", "alloc-size", "Main"}) dotnet.bytes(6, text);
  EXPECT_EQ(totals_of(ingest_all({}, dotnet.take())), (Totals{{"memory:alloc_space", 64}}));
}

}  // namespace
}  // namespace ingle
