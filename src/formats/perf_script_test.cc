#include "formats/perf_script.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/addresses.h"
#include "formats/perf_script/line.h"
#include "profile/testing/stacks.h"

namespace ingle::testing {
namespace {

using Texts = std::vector<std::string>;

Profile read(std::string_view text) { return must(read_profile(text, {})); }

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Texts types_of(const Profile& profile) {
  Texts types;
  for (const Column& column : profile.columns) types.push_back(column.type.name + " " + column.type.unit);
  return types;
}

// The sample counts, or else the periods, of all the events together.
Stacks summed(const Profile& profile, bool counts, bool with_comm) {
  Stacks sum;
  for (size_t column = 0; column < profile.columns.size(); ++column) {
    if (profile.columns[column].type.name.ends_with("samples") != counts) continue;
    for (const auto& [stack, value] : stacks_of(profile, column)) {
      sum[with_comm ? stack : stack.substr(0, stack.find(" comm="))] += value;
    }
  }
  return sum;
}

// The options and the text of each printing in a file of record.sh.
std::vector<std::pair<std::string, std::string>> printings(std::string_view name) {
  const std::string packed = data_file(name);
  Input input = must(Input::of_bytes(packed, {}));
  std::vector<std::pair<std::string, std::string>> all;
  for (std::string_view rest = must(input.whole()); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    if (line.starts_with("== ")) {
      all.emplace_back(line.substr(3, line.size() - 4), "");
    } else {
      all.back().second += line;
    }
  }
  return all;
}

class PerfRecording : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, PerfRecording,
                         ::testing::Values("perf-script/fields-chains.txt.zst", "perf-script/fields-flat.txt.zst"));

TEST_P(PerfRecording, EveryChoiceOfFieldsGivesTheSameStacks) {
  const auto all = printings(GetParam());
  ASSERT_EQ(all.size(), 90U);
  const Profile usual = read(all[0].second);
  EXPECT_EQ(types_of(usual), (Texts{"cpu-clock_samples count", "cpu-clock nanoseconds",
                                    "page-faults/period=300/_samples count", "page-faults/period=300/ count"}));
  for (const auto& [options, text] : all) {
    SCOPED_TRACE(options);
    const bool chosen = options.starts_with("-F") && options[2] != '+';
    const bool comm = chosen ? has(options, "comm") : options != "--Latency";
    const Profile profile = read(text);
    EXPECT_EQ(profile.warnings, Texts{});
    EXPECT_EQ(summed(profile, true, comm), summed(usual, true, comm));
    EXPECT_EQ(summed(profile, false, comm), !chosen || has(options, "period") ? summed(usual, false, comm) : Stacks{});
  }
}

TEST_P(PerfRecording, BlanksAndBannersChangeNothing) {
  const std::string text = printings(GetParam())[0].second;
  std::string squeezed = replaced(text, "\t", " ");
  while (has(squeezed, "  ")) squeezed = replaced(squeezed, "  ", " ");
  const std::string banner = "Warning:\nProcessed 12 events and lost 2 chunks!\n\nadd 2 more:\n";
  const std::string surrounded = banner + text + banner;
  for (const std::string& changed :
       {squeezed, replaced(squeezed, "\n ", "\n"), replaced(text, "\t", "        "), replaced(text, "\n", " \r\n\r\n"),
        replaced(text, "\n\n", "\n"), replaced(text, "\n", "\n    "), surrounded,
        "# ========\n# captured on    : Mon Jan  1 00:00:00 2024\n#\n" + text}) {
    EXPECT_EQ(summed(read(changed), false, false), summed(read(text), false, false)) << changed;
  }
}

TEST_P(PerfRecording, AnyFrontPartReadsWithoutInventingFunctions) {
  const std::string text = printings(GetParam())[0].second;
  const Profile whole = read(text);
  std::set<std::string> names;
  for (uint32_t id = 0; id < whole.tree.size().frames; ++id) names.insert(whole.tree.function_name(FrameId{id}));
  for (size_t size = text.find(")\n") + 2; size < std::min<size_t>(text.size(), 1500); ++size) {
    const Profile part = read(text.substr(0, size));
    for (uint32_t id = 0; id < part.tree.size().frames; ++id) {
      ASSERT_TRUE(names.contains(part.tree.function_name(FrameId{id}))) << text.substr(0, size);
    }
  }
}

TEST(PerfScript, AClockIsTimeHoweverItIsSpelt) {
  const auto period_type = [](const std::string& event) {
    return types_of(read("app  4242   100.000001:     250000 " + event + ": \n\t            1139 main (/bin/app)\n\n"))
        .at(1);
  };
  for (const std::string event : {"cpu-clock:u", "task-clock/period=250000/u", "cpu-clock/no-inherit/",
                                  "software/cpu-clock/", "software/task-clock,period=250000/u"}) {
    EXPECT_EQ(period_type(event), event + " nanoseconds");
  }
  EXPECT_EQ(period_type("cpu_core/cycles/"), "cpu_core/cycles/ count");
}

TEST(PerfScript, ReadsSourceLinesAndInlinedFrames) {
  const Profile profile = read(data_file("perf-script/srcline.txt"));
  EXPECT_EQ(stacks_of(profile), (Stacks{{"_start;__libc_start_main_impl:360;__libc_start_call_main:58;main:19;"
                                         "shop::Cart<int (long)>::total:10;shop::Cart<int (long)>::total:7 comm=shop",
                                         2}}));
  const CallTree& tree = profile.tree;
  const Frame& leaf = tree.frame_of(profile.samples[0].node);
  EXPECT_EQ(tree.text(leaf.file), "shop.cc.txt");
  EXPECT_EQ(tree.text(tree.mapping(leaf.mapping).file), "/tmp/demo/shop");
  EXPECT_FALSE(tree.frame_of(NodeId{1}).inlined);
  EXPECT_TRUE(tree.frame_of(NodeId{2}).inlined);
  EXPECT_EQ(profile.metadata.default_type, "cpu-clock:u");
}

TEST(PerfScript, ReadsOddNamesAndPayloads) {
  EXPECT_EQ(stacks_of(read(data_file("perf-script/odd-path.txt"))),
            (Stacks{{"shop::Cart<int (long)>::total comm=dd", 2},
                    {"shop::Cart<void (int)>::total comm=pool 1 worker 2", 1}}));
  const Profile traced = read(data_file("perf-script/tracepoint.txt"));
  EXPECT_EQ(types_of(traced), Texts{"syscalls:sys_enter_clock_nanosleep_samples count"});
  EXPECT_EQ(stacks_of(traced), (Stacks{{"start_thread;clock_nanosleep@GLIBC_2.2.5 comm=pool 1 worker 2", 4}}));
}

TEST(PerfScript, ReadsSimpleperfAndOldPerf) {
  EXPECT_EQ(stacks_of(read("Render 1\t25/26 [007] 11.936601:\t\t1000 cpu-cycles:\n"
                           "\t        b3cea6c4\tLock::unlock() (/lib/libc.so)\n"),
                      1),
            (Stacks{{"Lock::unlock() comm=Render 1", 1000}}));
  EXPECT_EQ(stacks_of(read("dd 19983 cycles:\nffffffff8103d0ca write_msr ([kernel.kallsyms])\n"
                           "  1234 Stub: CEntry (/tmp/perf-1.map)\n")),
            (Stacks{{"Stub: CEntry;write_msr comm=dd", 1}}));
}

TEST(PerfScript, SamplesWithNoStackOrSymbolCount) {
  EXPECT_EQ(stacks_of(read("a 10 1.000000: cs:\n\n"
                           "a 10 2.000000: cs:\n 10 [unknown] ([unknown])\n 20 [unknown] (/lib/libz.so)\n"
                           " 30 [unknown] ([vdso])\n\n"
                           "a 10 3.000000: cs:\n\t            4010 (/opt/a)\n")),
            (Stacks{{" comm=a", 1}, {"[vdso];[libz.so];[unknown] comm=a", 1}, {"a+0x4010 comm=a", 1}}));
}

TEST(PerfScript, SaysWhatItLeftOut) {
  const std::string frame = "\t            4010 main+0x1 (/opt/a)\n";
  const std::string sample = "a   100 1.000000: cs:\n" + frame;
  EXPECT_EQ(read(frame + frame + "\n" + sample).warnings.at(0).substr(0, 39),
            "skipped 2 lines, the first being line 1");
  const Profile interrupted = read(sample + "addr2line: no such file\n" + frame);
  EXPECT_EQ(stacks_of(interrupted), (Stacks{{"main;main comm=a", 1}}));
  EXPECT_EQ(interrupted.warnings, Texts{"skipped line 3: \"addr2line: no such file\""});
  EXPECT_TRUE(has(read(sample + frame.substr(0, 21)).warnings.at(0), "cut off in line 3"));
  EXPECT_EQ(read(sample + "\na 100 2.000000: PERF_RECORD_LOST lost 7\n").warnings,
            Texts{"perf lost 7 samples while it recorded"});
  EXPECT_TRUE(fails_with(read_profile("# captured on: Mon\n#\n", {}), "before any sample"));
}

TEST(PerfScript, LimitsAreNamed) {
  const std::string text = data_file("perf-script/srcline.txt");
  EXPECT_TRUE(read_profile(text, {.max_profile_frames = 6}));
  EXPECT_TRUE(fails_with(read_profile(text, {.max_profile_frames = 5}), "max_profile_frames"));
  EXPECT_TRUE(fails_with(read_profile(text, {.max_sample_types = 1}), "max_sample_types"));
}

TEST(PerfScript, TellsSymbolsFromModules) {
  const std::vector<std::array<std::string_view, 3>> cases = {
      {"f(int) (/a b/c (deleted))", "f(int)", "/a b/c (deleted)"},
      {"f+0x1c (/a (b/c)", "f", "/a (b/c"},
      {"f (/a (b)", "f", "/a (b"},
      {"f (/a)b)", "f", "/a)b"},
      {"JS:*f (/app/x.js:3) (/tmp/perf-1.map)", "JS:*f (/app/x.js:3)", "/tmp/perf-1.map"},
      {"RegExp:[(] (/tmp/perf-1.map)", "RegExp:[(]", "/tmp/perf-1.map"},
      {"operator()+0x2 (/a+0x1f00)", "operator()", "/a"},
      {"f (libc.so.6)", "f", "libc.so.6"},
      {"f(int, char)", "f(int, char)", ""},
      {"f+0x10", "f", ""},
  };
  for (const auto& [text, symbol, module] : cases) {
    EXPECT_EQ(perf::parse_place(text).symbol, symbol) << text;
    EXPECT_EQ(perf::parse_place(text).module, module) << text;
  }
}

TEST(PerfScript, TellsThreadNamesFromFields) {
  for (const std::string comm : {"a", "io 2 w: x", "v 1.5: b", "12345", "kworker/0:1", "[7] K", ":-1", "a  b"}) {
    for (const char* const fields : {"  4112 [003] 52.100000:        900 cycles:u:",
                                     "    4112/4113   52.100000123: 900 cycles:u:", "    -1        900 cycles:u:"}) {
      const std::string line = comm + fields;
      const perf::Header header = perf::parse_header(line);
      EXPECT_EQ(header.comm, comm) << line;
      EXPECT_EQ(header.event, "cycles:u") << line;
      EXPECT_EQ(header.period, 900) << line;
    }
  }
}

TEST(PerfScript, BranchesAndMetricsAreNoFrames) {
  const Profile profile = read(
      "               a   100 1.000000: 5 cycles:             4010 main+0x1 (/a) 0x4010/0x4050/P/-/-/0  "
      "0x1/0x2/M/-/-/3\n"
      "               a   100 1.000000: metric: 0.50 insn per cycle\n");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"main comm=a", 1}}));
  EXPECT_EQ(profile.columns.size(), 2U);
}

// Leaf first.
std::vector<uint64_t> offsets_of(const Profile& profile) {
  std::vector<uint64_t> offsets;
  for (NodeId node = profile.samples.at(0).node; node != kRoot; node = profile.tree.node(node).parent)
    offsets.push_back(profile.tree.frame_of(node).offset);
  return offsets;
}

TEST(PerfScript, NamedFramesKeepTheirAddressesOnlyIfAsked) {
  const std::string text =
      "shop 811 52.100000: 1000 cpu-clock:\n"
      "\t            1050 square+0x30 (inlined)\n"
      "\t            1050 total+0x30 (/opt/shop)\n"
      "\t            10b9 [unknown] (/opt/shop)\n"
      "\t            10e9 checkout+0x9 (/opt/shop)\n\n";
  Input input = must(Input::of_bytes(text, {}));
  const Profile whole = must(read_with_addresses(input, {}));
  EXPECT_EQ(offsets_of(whole), (std::vector<uint64_t>{0x1050, 0x1050, 0x10b8, 0x10e8}));
  EXPECT_EQ(offsets_of(read(text)), (std::vector<uint64_t>{0, 0, 0x10b8, 0}));
  EXPECT_EQ(stacks_of(whole), (Stacks{{"checkout;[shop];total;square comm=shop", 1}}));
  EXPECT_EQ(stacks_of(read(text)), stacks_of(whole));
}

}  // namespace
}  // namespace ingle::testing
