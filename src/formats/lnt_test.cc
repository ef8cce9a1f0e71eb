#include "formats/lnt.h"

#include <gtest/gtest.h>

#include "base/gzip.h"
#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/testing/columns.h"
#include "lnt/testing/documents.h"
#include "lnt/writer.h"

namespace ingle::testing {
namespace {

using namespace std::string_literals;

const std::string kRest(kUnlistedFunctions);

std::string blob_of(std::vector<lnt::Total> totals, std::vector<lnt::Function> functions) {
  const size_t count = functions.size();
  return must(lnt::write_version2(
      {{.counters = std::move(totals), .functions = std::move(functions)}, std::vector<lnt::Code>(count)}));
}

// Of the one counter "c", and functions named "a", "b" and so on.
Profile profile_with(uint64_t total, const std::vector<double>& values) {
  std::vector<lnt::Function> functions;
  functions.reserve(values.size());
  for (const double value : values) functions.push_back({{static_cast<char>('a' + functions.size())}, {{"c", value}}});
  return must(read_profile(blob_of({{"c", total}}, functions), {}));
}

std::string_view format_of(std::string_view bytes) {
  const Result<const Format*> format = detect_format(must(Input::of_bytes(bytes, {})));
  return format ? (*format)->name : "none";
}

TEST(Lnt, PercentagesBecomeCountsAndTheRestIsShown) {
  const Profile profile = must(read_profile(
      blob_of({{"cpu-clock:u", 8000}, {"page-faults", 9'000'000}},
              {{"_Z3sumv", {{"cpu-clock:u", 62.5}, {"page-faults", 10}}}, {"", {{"cpu-clock:u", 12.5}, {"odd", 40}}}}),
      {}));
  EXPECT_EQ(stacks_named(profile, "cpu-clock:u"), (Stacks{{"sum()", 5000}, {"[unnamed]", 1000}, {kRest, 2000}}));
  EXPECT_EQ(stacks_named(profile, "page-faults"), (Stacks{{"sum()", 900'000}, {kRest, 8'100'000}}));
  EXPECT_EQ(stacks_named(profile, "odd"), (Stacks{{"[unnamed]", 40}, {kRest, 60}}));
  EXPECT_EQ(profile.columns[column_named(profile, "odd")].type.unit, "percent");
  EXPECT_EQ(profile.columns[0].type.unit, "nanoseconds");
  EXPECT_EQ(profile.metadata.default_type, "cpu-clock:u");
  EXPECT_NE(profile.warnings.at(0).find("look like percentages"), std::string::npos);
}

TEST(Lnt, AClockIsTimeHoweverItIsSpelt) {
  for (const std::string name : {"software/cpu-clock/", "software/task-clock,freq=99/u", "cpu-clock/no-inherit/"}) {
    const Profile profile =
        must(read_profile(blob_of({{name, 8000}, {"software/page-faults/", 9000}}, {{"f", {{name, 62.5}}}}), {}));
    EXPECT_EQ(profile.columns[column_named(profile, name)].type.unit, "nanoseconds") << name;
    EXPECT_EQ(profile.columns[column_named(profile, "software/page-faults/")].type.unit, "count");
    EXPECT_EQ(profile.metadata.default_type, name);
  }
}

TEST(Lnt, CountsStayAsTheyAre) {
  const Profile profile = profile_with(1001, {700, 300});
  EXPECT_EQ(stacks_of(profile), (Stacks{{"a", 700}, {"b", 300}, {kRest, 1}}));
  EXPECT_NE(profile.warnings.at(0).find("look like counts"), std::string::npos);
  EXPECT_NE(profile_with(900, {700, 300}).warnings.at(1).find("more than the total"), std::string::npos);
}

TEST(Lnt, RoundingChangesNoTotalAndAddsNoRest) {
  for (const int64_t total : {int64_t{3}, int64_t{1000}, int64_t{1'189'289'342'189}}) {
    const Profile profile = profile_with(total, {100.0 / 3, 100.0 / 3, 100.0 / 3});
    EXPECT_EQ(whole_totals(profile).at("c"), total);
    EXPECT_EQ(stacks_of(profile).size(), 3);
    EXPECT_EQ(profile.warnings.size(), 1);
  }
}

TEST(Lnt, CodeWithTwoNamesCountsOnce) {
  const std::string blob = blob_of({{"c", 1000}}, {{"__libc_malloc", {{"c", 70.5}}}, {"malloc", {{"c", 70.5}}}});
  EXPECT_EQ(stacks_of(must(read_profile(blob, {}))), (Stacks{{"malloc", 705}, {kRest, 295}}));
  EXPECT_EQ(stacks_of(profile_with(1000, {20.5, 20.5})), (Stacks{{"a", 205}, {"b", 205}, {kRest, 590}}));
}

TEST(Lnt, NothingIsExpanded) {
  std::string blob = data_file("lnt/shop.lntprof");
  for (const lnt::Section section : lnt::kBzip2Sections) blob = with_section(blob, section, "ruined");
  const Profile profile = must(read_profile(blob, {}));
  EXPECT_EQ(stacks_named(profile, "page-faults"), (Stacks{{"main", 20}, {"stub", 100}, {kRest, 80}}));
  EXPECT_DOUBLE_EQ(as_double(profile.columns[0].total()), 0x1p63 + 4000);
}

TEST(Lnt, TheJsonFormIsRead) {
  const Profile profile = must(read_profile(data_file("lnt/counts.json.gz"), {}));
  EXPECT_EQ(as_double(profile.columns[0].total()), 1000);
  EXPECT_EQ(stacks_of(profile).size(), 2);
  EXPECT_TRUE(profile.warnings.empty());
}

TEST(Lnt, Version1IsOnlyForTheUsersOwnFiles) {
  const std::string blob = data_file("lnt/python2-protocol0.lntprof");
  EXPECT_TRUE(fails_with(read_profile(blob, {}), "ingle lnt upgrade"));
  EXPECT_TRUE(fails_with(read_profile(Gzip().compress(blob), {}), "ingle lnt upgrade"));
  Input input = must(Input::of_bytes(blob, {}));
  EXPECT_EQ(stacks_named(must(read_own_profile(input, {})), "page-faults").at("stub"), 100);
}

TEST(Lnt, DetectionTakesItsOwnFilesOnly) {
  const std::string blob = data_file("lnt/shop.lntprof");
  EXPECT_EQ(format_of(Gzip().compress(blob)), "lnt");
  EXPECT_TRUE(fails_with(read_profile(blob.substr(0, 100), {}), "as lnt: section "));
  EXPECT_EQ(format_of(R"({"counters": {}, "functions": [{"name": "f", "instructions": [{"address": 1)"), "lnt");
  EXPECT_EQ(format_of("x^2;f 1\n"), "folded");
  EXPECT_EQ(format_of("{disassembly_format};f 1\n"), "folded");
  for (const std::string& other : {"\2\0\0\0\0\0\0\0"s, "\2abc"s, zlib_of("main;f 1\n"), R"({"functions": []})"s}) {
    EXPECT_FALSE(format_of(other).starts_with("lnt")) << other;
  }
}

TEST(Lnt, LimitsAreHonoured) {
  const std::string blob = data_file("lnt/shop.lntprof");
  EXPECT_TRUE(fails_with(read_profile(blob, {.max_sample_types = 1}), "max_sample_types"));
  EXPECT_TRUE(fails_with(read_profile(blob, {.max_profile_frames = 2}), "max_profile_frames"));
}

}  // namespace
}  // namespace ingle::testing
