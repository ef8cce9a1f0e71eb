#include "formats/speedscope.h"

#include <fmt/core.h>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/speedscope_write.h"
#include "formats/testing/columns.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stacks_named;
using testing::stacks_of;

Profile read(const std::string& text) { return must(read_profile(text, {})); }

std::string file_of(const std::string& profiles, const std::string& first_name = "a") {
  return R"({"profiles":[)" + profiles + R"(],"shared":{"frames":[{"name":")" + first_name +
         R"("},{"name":"b","line":7,"col":null}]}})";
}

const std::string kSampled = R"({"weights":[2,3,4],"samples":[[0,1],[],[0]],"unit":"none","type":"sampled"})";
const Stacks kSampledStacks = {{"a;b:7", 2}, {"", 3}, {"a", 4}};

// Events are written as "O0@1 C0@5".
std::string evented(const std::string& events) {
  std::string list;
  for (size_t at = 0; at < events.size(); at += 5) {
    list += fmt::format(R"({}{{"at":{},"frame":{},"type":"{}"}})", at == 0 ? "" : ",", events[at + 3], events[at + 1],
                        events[at]);
  }
  return file_of(R"({"type":"evented","events":[)" + list + R"(],"unit":"nanoseconds","endValue":9})");
}

TEST(Speedscope, ReadsPySpy) {
  const Profile profile = read(testing::data_file("speedscope/py-spy.json"));
  EXPECT_EQ(testing::whole_totals(profile), (std::map<std::string, int64_t>{{"time", 180 * (10 * kMillisecond)}}));
  int64_t worker = 0;
  for (const auto& [stack, value] : stacks_of(profile))
    worker += stack.ends_with(R"( profile=Thread 15171 "worker")") ? value : 0;
  EXPECT_EQ(worker, 69 * (10 * kMillisecond));
  EXPECT_EQ(profile.tree.text(testing::frame_named(profile, "spin").file), "/tmp/samples/work.py");
}

TEST(Speedscope, CountsSamplesWithNoStack) { EXPECT_EQ(stacks_of(read(file_of(kSampled))), kSampledStacks); }

TEST(Speedscope, TakesNumbersInQuotes) {
  EXPECT_EQ(stacks_of(read(file_of(R"({"samples":[["0"],[1]],"weights":["2","3.0"]})"))),
            (Stacks{{"a", 2}, {"b:7", 3}}));
}

TEST(Speedscope, AddsUpUnitsOfTimeAndKeepsOthersApart) {
  const Profile profile = read(file_of(R"({"name":"x","unit":"seconds","samples":[[0]],"weights":[0.07]},
      {"name":"y","unit":"microseconds","samples":[[0]],"weights":[5]},
      {"unit":"bytes","samples":[[1]],"weights":[9007199254740993]},
      {"unit":"none","samples":[[1],[1]],"weights":[0.25,1e0]})"));
  EXPECT_EQ(stacks_named(profile, "time"), (Stacks{{"a profile=x", 70'000'000}, {"a profile=y", 5000}}));
  EXPECT_EQ(profile.columns[0].total(), Number(int64_t{70'005'000}));
  EXPECT_EQ(profile.columns[1].total(), Number(int64_t{9007199254740993}));
  EXPECT_EQ(profile.columns[2].total(), Number(1.25));
  EXPECT_EQ(profile.metadata.default_type, "time");
}

TEST(Speedscope, GivesTimeToTheTopOfTheStackAndNoneToGaps) {
  EXPECT_EQ(stacks_of(read(evented("O0@1 O1@2 C1@4 C0@5 O1@7 C1@8"))), (Stacks{{"a", 2}, {"a;b:7", 2}, {"b:7", 1}}));
  const Profile unclosed = read(evented("O0@1 O1@2"));
  EXPECT_EQ(stacks_of(unclosed), (Stacks{{"a", 1}, {"a;b:7", 7}}));
  EXPECT_EQ(unclosed.warnings.size(), 1);
}

TEST(Speedscope, RefusesWhatContradictsItself) {
  const auto refused = [](const std::string& text, std::string_view part) {
    return fails_with(read_profile(text, {}), part);
  };
  EXPECT_TRUE(refused(evented("O0@1 O1@2 C0@3"), "not the innermost"));
  EXPECT_TRUE(refused(evented("C0@1"), "not the innermost"));
  EXPECT_TRUE(refused(evented("O0@5 C0@3"), "earlier than"));
  EXPECT_TRUE(refused(file_of(R"({"samples":[[2]],"weights":[1]})"), "line 1, column 27: there is no frame 2"));
  EXPECT_TRUE(refused(file_of(R"({"samples":[[0]],"weights":[1,1]})"), "1 samples but 2 weights"));
  EXPECT_TRUE(refused(file_of(R"({"samples":[[0]],"weights":[NaN]})"), R"(expected a number, but found "NaN")"));
  EXPECT_TRUE(refused(file_of(R"({"samples":[[0] [0]],"weights":[1,1]})"), "not well formed"));
  EXPECT_TRUE(fails_with(read_profile(file_of(kSampled), {.max_profile_frames = 2}), "max_profile_frames"));
}

TEST(Speedscope, ReportsTheTextAroundTheJson) {
  const Profile profile =
      read("[warn] don't \"panic\n{\"level\":\"info\"}\n\n  " + file_of(kSampled) + "\r\nwrote \"it {\n");
  EXPECT_EQ(stacks_of(profile), kSampledStacks);
  ASSERT_EQ(profile.warnings.size(), 2);
  EXPECT_TRUE(profile.warnings[0].starts_with("skipped 2 lines above the JSON"));
  EXPECT_TRUE(profile.warnings[1].starts_with("skipped 1 line after the JSON"));
}

TEST(Speedscope, RepairsNamesThatAreNoUnicode) {
  const Profile profile =
      read(file_of(R"({"samples":[[0]],"weights":[1]})", "caf\xE9\t\\ud83d \\ud83d\\ude00\\\\ud800"));
  EXPECT_EQ(stacks_of(profile), (Stacks{{"caf�\t� 😀\\ud800", 1}}));
  EXPECT_EQ(profile.warnings.size(), 1);
}

TEST(Speedscope, SaysThatItIsCutOffWhereverItIs) {
  const std::string whole = "banner\n" + file_of(kSampled, "\\u00e9é");
  for (size_t size = whole.find("[2"); size < whole.size(); ++size) {
    EXPECT_TRUE(fails_with(read_profile(whole.substr(0, size), {}), "as speedscope: the JSON is cut off at line 2"))
        << size;
  }
}

TEST(Speedscope, LeavesOtherJsonAlone) {
  EXPECT_FALSE(looks_like_speedscope(R"({"name":"shop","profiles":["dev","test"]})"));
  EXPECT_FALSE(looks_like_speedscope(R"({"note":"\"shared\": {\"frames\": 1}"})"));
}

TEST(Speedscope, ReadsBackOurOwnFilesTypeByType) {
  std::mt19937 random(7);
  for (int round = 0; round < 20; ++round) {
    Stacks cpu;
    Stacks held;
    for (const auto& [stack, value] : testing::random_stacks(random, 30)) {
      const std::string frames = stack.substr(0, stack.find(' '));
      cpu[frames] = value;
      held[frames] = value % 2 == 0 ? value : -value;
    }
    ProfileBuilder builder;
    must(builder.add(testing::profile_of(cpu)));
    must(builder.add(testing::profile_of(held, {"inuse_space", "bytes", Kind::kGauge})));
    const Profile written = std::move(builder).finish();
    const Profile profile = read(write_speedscope(written, written.columns[1], "title"));
    ASSERT_EQ(profile.columns.size(), 2);
    EXPECT_EQ(stacks_named(profile, "cpu"), cpu);
    EXPECT_EQ(stacks_named(profile, "inuse_space"), held);
    EXPECT_EQ(profile.columns[1].type, written.columns[1].type);
    EXPECT_EQ(profile.metadata.default_type, "inuse_space");
  }
}

}  // namespace
}  // namespace ingle
