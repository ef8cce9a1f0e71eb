#include "formats/cpuprofile.h"

#include <fmt/core.h>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/testing/columns.h"
#include "formats/v8/recording.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stacks_named;
using testing::whole_totals;

Profile read(const std::string& text) { return must(read_profile(text, {})); }

int64_t sum_ending(const Stacks& stacks, std::string_view end) {
  int64_t sum = 0;
  for (const auto& [stack, value] : stacks) sum += stack.ends_with(end) ? value : 0;
  return sum;
}

// The root calls a, which calls b. `more` goes into the node of b, which starts at line 10.
std::string profile_with(const std::string& rest, const std::string& more = "") {
  return R"json({"nodes":[{"id":3,)json" + more + R"json("callFrame":{"functionName":"b","lineNumber":9}},
      {"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},
      {"id":2,"hitCount":1,"callFrame":{"functionName":"a"},"children":[3]}],)json" +
         rest + "}";
}

TEST(Cpuprofile, ReadsNode) {
  const Profile profile = read(testing::data_file("cpuprofile/work.cpuprofile"));
  const Stacks samples = stacks_named(profile, "samples");
  EXPECT_EQ(whole_totals(profile)["samples"], 67);
  EXPECT_EQ(sum_ending(samples, ";(anonymous);spin:4"), 28);
  EXPECT_EQ(sum_ending(samples, ";(anonymous);build:11"), 5);
  EXPECT_TRUE(samples.contains("(garbage collector)"));
  const Frame build = testing::frame_named(profile, "build");
  EXPECT_EQ(profile.tree.text(build.file), "/tmp/samples/work.js");
  EXPECT_EQ(build.start_line, 9);
  EXPECT_EQ(profile.metadata.default_type, "cpu");
  EXPECT_EQ(profile.metadata.time, 0) << "V8's clock counts from boot";
  EXPECT_LE(whole_totals(profile)["cpu"], profile.metadata.duration);
}

TEST(Cpuprofile, ReadsAHeapProfile) {
  const Profile profile = read(testing::data_file("cpuprofile/work.heapprofile"));
  ASSERT_EQ(profile.columns.size(), 1);
  EXPECT_EQ(profile.columns[0].type, (SampleType{"inuse_space", "bytes", Kind::kGauge}));
  EXPECT_EQ(sum_ending(testing::stacks_of(profile), ";build"), 3487880);
}

TEST(Cpuprofile, JoinsTheChunksOfATraceAndCountsAThreadOnce) {
  const Profile profile = read(testing::data_file("cpuprofile/trace.json.gz"));
  EXPECT_EQ(sum_ending(stacks_named(profile, "samples"), " thread=JavaScriptMainThread"), 488);
  EXPECT_EQ(profile.warnings.size(), 1);
  EXPECT_TRUE(fails_with(read_profile(R"([{"args":{"data":{"nodes":7}},"name":"Layout","ph":"X","pid":1}])", {}),
                         "no samples of JavaScript"));
}

TEST(Cpuprofile, SortsSamplesByTime) {
  // They are at 10, 40, 20 and 70. The last has the mean length, 20.
  const Profile profile =
      read(profile_with(R"("startTime":0,"endTime":200,"samples":[2,3,2,3],"timeDeltas":[10,30,-20,50])"));
  EXPECT_EQ(stacks_named(profile, "samples"), (Stacks{{"a", 2}, {"a;b", 2}}));
  EXPECT_EQ(stacks_named(profile, "cpu"), (Stacks{{"a", 30'000}, {"a;b", 50'000}}));
}

TEST(Cpuprofile, SharesSamplesAmongLinesAndKeepsTheirNumber) {
  const auto lines = [](const std::string& ticks) {
    return stacks_named(read(profile_with(R"("samples":[3,3,3,3])", R"("positionTicks":[)" + ticks + "],")), "samples");
  };
  EXPECT_EQ(lines(R"({"line":11,"ticks":3})"), (Stacks{{"a;b:11", 3}, {"a;b", 1}}));
  EXPECT_EQ(lines(R"({"line":11,"ticks":6},{"line":12,"ticks":2})"), (Stacks{{"a;b:11", 3}, {"a;b:12", 1}}));
  EXPECT_EQ(lines(R"({"line":2,"ticks":1},{"line":12,"ticks":3})"), (Stacks{{"a;b", 1}, {"a;b:12", 3}}));
}

TEST(Cpuprofile, FallsBackOnHitCounts) {
  const Profile profile =
      read(R"({"id":1,"result":{"profile":)" + profile_with(R"("startTime":0,"endTime":8)", R"("hitCount":3,)") + "}}");
  EXPECT_EQ(stacks_named(profile, "cpu"), (Stacks{{"a", 2000}, {"a;b", 6000}}));
}

TEST(Cpuprofile, CountsSamplesOfUnknownNodes) {
  const Profile profile = read(profile_with(R"("samples":[2,9])"));
  EXPECT_EQ(stacks_named(profile, "samples"), (Stacks{{"a", 1}, {"", 1}}));
  EXPECT_EQ(profile.warnings.size(), 1);
}

TEST(Cpuprofile, ReadsADeepTreeInTheOldLayout) {
  constexpr int kDepth = 30'000;
  std::string text = R"({"startTime":5,"endTime":6,"head":)";
  for (int id = 1; id <= kDepth; ++id) text += fmt::format(R"({{"functionName":"f","id":{},"children":[)", id);
  for (int id = 1; id <= kDepth; ++id) text += R"(],"lineNumber":4})";
  const Profile profile = read(text + fmt::format(R"(,"samples":[1,{}],"timestamps":[5000000,5000100]}})", kDepth));
  EXPECT_EQ(profile.tree.size().nodes, kDepth + 1);
  EXPECT_EQ(whole_totals(profile)["cpu"], 200'000);
  EXPECT_EQ(profile.metadata.duration, kSecond);
  EXPECT_EQ(testing::frame_named(profile, "f").start_line, 4);
}

TEST(Cpuprofile, IsFoundWhenItsSamplesComeFirst) {
  std::string text = R"({"samples":[)";
  for (int i = 0; i < 50'000; ++i) text += "2,";
  EXPECT_EQ(whole_totals(read(text + "2]," + profile_with(R"("title":null)").substr(1)))["samples"], 50'001);
  EXPECT_FALSE(looks_like_cpuprofile(R"({"nodes":[{"name":"a"}],"links":[]})"));
}

TEST(Cpuprofile, RefusesNodesThatAreNoTree) {
  EXPECT_TRUE(fails_with(read_profile(profile_with(R"("samples":[])", R"("children":[1],)"), {}), "its own caller"));
  EXPECT_TRUE(
      fails_with(read_profile(profile_with(R"("samples":[])", R"("parent":1,)"), {}), "node 3 has two parents"));
  EXPECT_TRUE(fails_with(read_profile(R"({"nodes":[{"id":1},{"id":1}]})", {}), "two nodes have the id 1"));
  EXPECT_TRUE(fails_with(read_profile(profile_with(R"("samples":["x"])"), {}), "line 3, column"));
  EXPECT_TRUE(
      fails_with(read_profile(profile_with(R"("samples":[])"), {.max_profile_frames = 2}), "max_profile_frames"));
}

TEST(Cpuprofile, TurnsFileUrlsIntoPaths) {
  EXPECT_EQ(v8::path_of_url("file:///srv/my%20app/caf%C3%A9.mjs?v=2"), "/srv/my app/café.mjs");
  EXPECT_EQ(v8::path_of_url("file:///C:/app/100%.js"), "C:/app/100%.js");
  EXPECT_EQ(v8::path_of_url("file://host/share/a.js"), "//host/share/a.js");
  EXPECT_EQ(v8::path_of_url("node:internal/url"), "node:internal/url");
}

TEST(Cpuprofile, ReadsOrRefusesDamagedJson) {
  std::mt19937 random(9);
  const std::string whole = profile_with(R"("startTime":0,"samples":[2,3],"timeDeltas":[1,2.5],"x":{"y":["z"]})",
                                         R"("positionTicks":[{"line":11,"ticks":1}],)");
  constexpr std::string_view kMarks = "{}[]\",:\\-0e n";
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = whole;
    for (int i = 0; i <= round % 3; ++i) damaged[random() % damaged.size()] = kMarks[random() % kMarks.size()];
    Input input = must(Input::of_bytes(damaged, {}));
    const auto profile = read_cpuprofile(input, {});
    EXPECT_TRUE(profile ? !profile->columns.empty() : profile.error().fault == Fault::kBadInput) << damaged;
  }
}

}  // namespace
}  // namespace ingle
