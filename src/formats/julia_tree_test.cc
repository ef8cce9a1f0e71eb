#include "formats/julia_tree.h"

#include <set>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stacks_of;

Profile read(std::string_view file) { return must(read_profile(file, {})); }

std::string recorded(const std::string& name) { return testing::data_file("julia-tree/" + name); }

std::set<std::string> files_of(const Profile& profile) {
  std::set<std::string> files;
  for (uint32_t id = 1; id < profile.tree.size().frames; ++id) {
    files.emplace(profile.tree.text(profile.tree.frame(FrameId{id}).file));
  }
  return files;
}

// Stacks with only the line numbers of their frames, and without labels.
Stacks shape_of(const Profile& profile) {
  Stacks shape;
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    std::string lines;
    for (NodeId node = profile.samples[row].node; node != kRoot; node = profile.tree.node(node).parent) {
      lines += std::to_string(profile.tree.frame_of(node).line) + " ";
    }
    shape[lines] += std::get<std::vector<int64_t>>(profile.columns.at(0).values)[row];
  }
  return shape;
}

TEST(JuliaTree, EveryFormOfOneRecordingHasTheSameStacks) {
  const Profile wide = read(recorded("wide.txt"));
  EXPECT_EQ(wide.columns.at(0).total(), Number(124));
  EXPECT_EQ(wide.warnings, std::vector<std::string>());
  EXPECT_EQ(stacks_of(wide)["#shop##0:9;kwcall:6;größe:6;spin:4;+:433;+:495"], 15);
  EXPECT_EQ(shape_of(read(recorded("narrow.txt"))), shape_of(wide));
  EXPECT_EQ(shape_of(read(recorded("grouped.txt"))), shape_of(wide));
  EXPECT_EQ(read(recorded("pruned.txt")).columns.at(0).total(), Number(124));
}

TEST(JuliaTree, GroupsBecomeLabels) {
  Stacks stacks = stacks_of(read(recorded("grouped.txt")));
  EXPECT_EQ(stacks["#shop##0:9;kwcall:6;größe:6;spin:4 task=0x00007fa54363d5a0 thread=1"], 3);
  EXPECT_EQ(stacks[" task=0x00007fa53fdfc010 thread=1"], 1);
  EXPECT_EQ(stacks_of(read("Task 0x1\n Thread 2 Total snapshots: 1\n ╎1 a.jl:1; f\n Thread 3 Total snapshots: 2\n"
                           " ╎2 a.jl:1; f\n")),
            (Stacks{{"f:1 task=0x1 thread=2", 1}, {"f:1 task=0x1 thread=3", 2}}));
}

TEST(JuliaTree, CutPathsAreCompletedUnlessThatIsAGuess) {
  const Profile profile = read(
      " ╎9 /srv/shop/till.jl:1  a\n ╎ 9 …op/till.jl:2  b\n ╎  9 @Base/…ding.jl:3  c\n ╎   9 @Base/…oading.jl:4  d\n"
      " ╎    9 /x/util.jl:5  e\n ╎     9 /y/util.jl:6  f\n ╎    ╎ 9 ...util.jl:7  g\n");
  EXPECT_EQ(files_of(profile),
            (std::set<std::string>{"/srv/shop/till.jl", "@Base/…oading.jl", "/x/util.jl", "/y/util.jl", "...util.jl"}));
}

TEST(JuliaTree, NamesLoseTheirSignatures) {
  const std::map<std::string, std::string> names = {{"sum(f::typeof(abs), x::Int64)", "sum"},
                                                    {"macro expansion", "macro expansion"},
                                                    {"Pair{typeof(+), Int64}(a::Int64)", "Pair{typeof(+), Int64}"},
                                                    {"(::Base.var\"#12#13\"{Bool})(x::Int64)", "#12"},
                                                    {"(::var\"#helper#3\")()", "helper"},
                                                    {"(::Shop.Till{Int64})(x::Int64)", "Shop.Till"},
                                                    {"0x00007fa54780d3cf _start()", "_start"},
                                                    {"sell(x::In…", "sell"}};
  for (const auto& [printed, name] : names) {
    EXPECT_EQ(stacks_of(read("1╎1 C:\\my src\\a.jl:2; " + printed)), (Stacks{{name + ":2", 1}}));
  }
}

TEST(JuliaTree, ReadsUnknownFramesColoursAndTheOldLayout) {
  EXPECT_EQ(stacks_of(read("\x1b[90m \x1b[39m╎5 \x1b]8;;file:///a.jl\x1b\\a.jl:?\x1b]8;;\x1b\\  \x1b[1mf()\x1b[22m\n"
                           " ╎ 2 [unknown stackframe]\n ╎ 1 [unknown function] (pointer: 0x0010)\n")),
            (Stacks{{"f", 2}, {"f;[unknown]", 2}, {"f;0x10", 1}}));
  EXPECT_EQ(stacks_of(read("8 ./event.jl:7; run(::Int64)\n 5 ./shop.jl:3; sell\n")),
            (Stacks{{"run:7", 3}, {"run:7;sell:3", 5}}));
}

TEST(JuliaTree, SaysWhatIsAmiss) {
  const std::string wide = recorded("wide.txt");
  const auto warning = [](std::string_view file) { return read(file).warnings.at(0); };
  EXPECT_NE(warning("julia> Profile.print()\n" + wide).find("julia>"), std::string::npos);
  EXPECT_NE(warning(wide.substr(0, wide.find("Total"))).find("cut off"), std::string::npos);
  EXPECT_NE(warning(recorded("narrow.txt")).find("displaysize"), std::string::npos);
  EXPECT_NE(warning(" ╎1 a.jl:1  f\n ╎ 2 a.jl:2  g\n").find("recur"), std::string::npos);
  EXPECT_TRUE(fails_with(read_profile(wide.substr(0, wide.find('\n')), {}), "no rows"));
  EXPECT_TRUE(fails_with(read_profile(wide, {.max_profile_frames = 100}), "max_profile_frames"));
}

TEST(JuliaTree, LeavesFoldedStacksOfJuliaAlone) {
  EXPECT_FALSE(looks_like_julia_tree("_start at ./client.jl:561;f1 at ./shop.jl:4 326\n"));
}

}  // namespace
}  // namespace ingle
