#include "formats/legacy_pprof.h"

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stacks_of;
using Totals = std::map<std::string, Number>;

std::string recorded(const std::string& name) { return testing::data_file("legacy-pprof/" + name); }

Profile read(std::string_view file) { return must(read_profile(file, {})); }

Totals totals_of(const Profile& profile) {
  Totals totals;
  for (const Column& column : profile.columns) totals[column.type.name] = column.total();
  return totals;
}

bool warns(const Profile& profile, std::string_view part) {
  return std::any_of(profile.warnings.begin(), profile.warnings.end(),
                     [&](const std::string& warning) { return warning.find(part) != std::string::npos; });
}

std::string machine_words(const std::vector<uint64_t>& words, size_t width = 8, bool big_endian = false) {
  std::string bytes;
  for (const uint64_t word : words) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(word >> 8 * (big_endian ? width - 1 - i : i));
  }
  return bytes;
}

constexpr const char* kMap =
    "00400000-00500000 r-xp 00001000 08:01 11   /srv/my shop (deleted)\n"
    "00500000-00600000 rw-p 00101000 08:01 11   /srv/my shop (deleted)\n"
    "00700000-00710000 r-xp 00000000 08:01 12   /lib/libpthread-2.15.so\n"
    "00800000-00810000 rwxp 00000000 00:00 0\n";

TEST(LegacyPprof, RecordedFilesHaveTheTotalsOfPprofAndSurviveARoundTrip) {
  const std::map<std::string, Totals> expected = {
      {"gperftools.cpu", {{"samples", 8}, {"cpu", 80'000'000}}},
      {"gperftools.raw", {{"samples", 8}}},
      {"gperftools.heap",
       {{"alloc_objects", 101}, {"alloc_space", 24'000'320}, {"inuse_objects", 81}, {"inuse_space", 8'000'320}}},
      {"go-heap.txt",
       {{"alloc_objects", 1285}, {"alloc_space", 11'594'179}, {"inuse_objects", 1236}, {"inuse_space", 8'826'766}}},
      {"go-mutex.txt", {{"contentions", 6}, {"delay", 34'788'326}}},
      {"go-block.txt", {{"contentions", 6}, {"delay", 53'383'511}}},
      {"go-goroutine.txt", {{"goroutine", 4}}},
      {"go-dump.txt", {{"goroutine", 4}}},
      {"go-threadcreate.txt", {{"threadcreate", 5}}}};
  for (const auto& [name, totals] : expected) {
    SCOPED_TRACE(name);
    const Profile profile = read(recorded(name));
    EXPECT_EQ(totals_of(profile), totals);
    EXPECT_EQ(profile.warnings, std::vector<std::string>());
    EXPECT_EQ(stacks_of(read(write_pprof(profile))), stacks_of(profile));
  }
}

TEST(LegacyPprof, GoTextHasTheStacksOfTheProtobufThatWasSavedWithIt) {
  EXPECT_EQ(stacks_of(read(recorded("go-block.txt")), 1), stacks_of(read(recorded("go-block.pb.gz")), 1));
  EXPECT_EQ(stacks_of(read(recorded("go-mutex.txt")), 1), stacks_of(read(recorded("go-mutex.pb.gz")), 1));
  EXPECT_EQ(stacks_of(read(recorded("go-heap.txt")), 3), stacks_of(read(recorded("go-heap.pb.gz")), 3));
}

TEST(LegacyPprof, GoCommentsGiveLabelsFilesAndInlining) {
  EXPECT_EQ(stacks_of(read(recorded("go-goroutine.txt")))["main.wait[...]:35 route=/cart user=Zoë \"Z\"\t"], 3);

  const Profile profile = read(
      "mine profile: total 2\n2 @ 0x111 0x121 0x131 0x141 0x901\n"
      "# labels: {\"k\":\"\\u00e9\\x41\"}\n"
      "#  0x110  main.inner+0x10  C:/my src/a.go:7\n#\t0x120\tmain.walk+0x20\ta.go:8\n"
      "#\t0x130\tmain.walk+0x30\ta.go:9\n#\t0x900\n");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"0x900;main.walk:9;main.walk:8;main.inner:7 k=éA", 2}}));
  const NodeId leaf = profile.samples.at(0).node;
  EXPECT_EQ(profile.tree.text(profile.tree.frame_of(leaf).file), "C:/my src/a.go");
  EXPECT_TRUE(profile.tree.frame_of(leaf).inlined);
  EXPECT_FALSE(profile.tree.frame_of(profile.tree.node(leaf).parent).inlined);
}

TEST(LegacyPprof, CommentsOfADamagedRowAreSkippedWithIt) {
  const Profile profile = read(
      "goroutine profile: total 1\n1 @ 0x11\n#\t0x10\tf+0x1\ta.go:1\n"
      "? @ 0x21\n#\t0x20\tg+0x1\ta.go:2\n");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"f:1", 1}}));
  EXPECT_TRUE(warns(profile, "skipped 2 lines"));
}

TEST(LegacyPprof, ReadsTheGoroutinesOfACrash) {
  const Profile profile = read(
      "panic: no stock (really)\n\n"
      "goroutine 1 gp=0xc0 m=0 mp=0x5 [chan receive, 5 minutes, locked to thread labels:{\"a\": \"b, 3 minutes\"}]:\n"
      "main.(*till).sell(...)\n\t/src/main.go:7\n...12 frames elided...\n"
      "main.main({0x1, 0x2})\n\t/src/main.go:3 +0x1d fp=0x1 sp=0x2 pc=0x3\n"
      "runtime.goexit({})\n\t/go/asm.s:9 +0x1\n"
      "created by main.init in goroutine 2\n\t/src/main.go:1 +0x1\n"
      "[originating from goroutine 2]:\nmain.init(...)\n\t/src/main.go:1 +0x1\n\n"
      "goroutine 9 [running]:\n\tgoroutine running on other thread; stack unavailable\n"
      "exit status 2\n");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"main.main:3;[frames elided];main.(*till).sell:7 a=b, 3 minutes "
                                         "created_by=main.init state=chan receive waited=5",
                                         1},
                                        {" state=running", 1}}));
  EXPECT_TRUE(warns(profile, "skipped 2 lines"));
  EXPECT_TRUE(warns(read("goroutine 1 [running]:\nmain.main()\n"), "cut off"));
}

TEST(LegacyPprof, CpuComesInBothWidthsAndByteOrders) {
  for (const size_t width : {4, 8}) {
    for (const bool big_endian : {false, true}) {
      const std::vector<uint64_t> words = {0, 3, 0,        250,      0,         //
                                           2, 3, 0x400010, 0x400010, 0x400101,  //
                                           1, 2, 0x800010, 0x500011,            //
                                           4, 0, 0,        1,        0};
      const Profile profile = read(machine_words(words, width, big_endian) + kMap);
      EXPECT_EQ(stacks_of(profile, 1),
                (Stacks{{"my shop+0x1100;my shop+0x1010", 500'000}, {"0x500010;0x800010", 250'000}, {"", 1'000'000}}));
      EXPECT_EQ(profile.warnings, std::vector<std::string>());
    }
  }
}

TEST(LegacyPprof, CpuLosesTheSignalHandlerButNoCommonCaller) {
  const std::string file = machine_words({0, 3, 0,        1,        0,                   //
                                          1, 4, 0x400010, 0x700100, 0x400101, 0x400201,  //
                                          2, 4, 0x400020, 0x700100, 0x400101, 0x400201, 0, 1, 0});
  EXPECT_EQ(stacks_of(read(file + kMap)), (Stacks{{"my shop+0x1200;my shop+0x1100;my shop+0x1010", 1},
                                                  {"my shop+0x1200;my shop+0x1100;my shop+0x1020", 2}}));
}

TEST(LegacyPprof, CutCpuProfilesAreRefusedOrWarnedOf) {
  const std::string file = machine_words({0, 3, 0, 1, 0, 1, 2, 0x10, 0x21, 0, 1, 0});
  for (size_t size = 16; size < file.size(); ++size) {
    const Result<Profile> profile = read_profile(file.substr(0, size), {});
    EXPECT_TRUE(size == 40 || size == 72 ? warns(must(profile), "no trailer") : fails_with(profile, "at byte")) << size;
  }
  EXPECT_TRUE(fails_with(read_profile(machine_words({0, 3, 0, 1, 0, 1, UINT64_MAX, 0}), {}), "at byte 40"));
}

TEST(LegacyPprof, RawSymbolsNameACpuProfile) {
  EXPECT_EQ(stacks_of(read(recorded("gperftools.raw"))), (Stacks{{"spin", 8}}));
}

TEST(LegacyPprof, TheHeapHeaderDecidesScalingAndTypes) {
  const auto totals = [](const std::string& kind) {
    return totals_of(read("heap profile: 1: 1000 [1: 1000] @ " + kind + "\n1: 1000 [1: 1000] @ 0x11\n"));
  };
  const Totals sampled = {{"objects", 1}, {"space", 1581}};  // 1000 / (1 - 1/e)
  EXPECT_EQ(totals("heap_v2/1000"), sampled);
  EXPECT_EQ(totals("heapz_v2/1000"), sampled);
  EXPECT_EQ(totals("heap/2000"), sampled);
  EXPECT_EQ(totals("growthz"), (Totals{{"objects", 1}, {"space", 1000}}));
  EXPECT_EQ(totals("heapprofile"),
            (Totals{{"alloc_objects", 1}, {"alloc_space", 1000}, {"inuse_objects", 1}, {"inuse_space", 1000}}));
}

TEST(LegacyPprof, ContentionIsScaledAndBriefMapsAreRead) {
  const Profile profile = read(
      "--- contentionz 1 ---\ncycles/second = 2000000000\nsampling period = 10\nms since reset = 1500\n"
      "discarded samples = 0\n  4000 3 @ 0x401001 0x7f0011\n--- Memory map: ---\n  build=/srv\n"
      "I0102 15:04:05 42 maps.cc:12] 7f0000-7f1000: /lib/libc.so.6\n  00400000-00500000: $build/shop (@1000) abc123\n");
  EXPECT_EQ(stacks_of(profile, 0), (Stacks{{"libc.so.6+0x10;shop+0x2000", 30}}));
  EXPECT_EQ(totals_of(profile)["delay"], Number(20'000));
  EXPECT_EQ(profile.metadata.duration, 1500 * kMillisecond);
  EXPECT_EQ(profile.tree.text(profile.tree.mapping(MappingId{1}).file), "/srv/shop");
  EXPECT_EQ(profile.tree.text(profile.tree.mapping(MappingId{1}).build_id), "abc123");
  EXPECT_EQ(profile.warnings, std::vector<std::string>());
  EXPECT_TRUE(warns(read("--- mutex:\ncycles/second=1000\nsampling period=5\n1 1 @ 0x11\n"), "5 times too high"));
}

TEST(LegacyPprof, JavaTablesNameTheFrames) {
  const std::string table =
      "\n 0x1 Till.open (Till.java:12)\n 0x2 wait (/lib/libjvm.so)\n 0x3 [0x10, 0x20) generated stub/JIT\n 0x5 GC\n";
  const std::string stack = "GC;0x4;STUB;wait;Till.open:12";
  const std::string ids = " @ 0x1 0x2 0x3 0x4 0x5\n";

  const Profile heap = read("--- heapz 1 ---\nformat = java\nresolution = bytes\n 1048576 2" + ids + table);
  EXPECT_EQ(stacks_of(heap, 1), (Stacks{{stack + " bytes=524288", 1'658'822}}));

  const Profile waits = read(
      "--- contentionz 1 ---\nformat = java\nresolution = microseconds\nsampling period = 10\n 70 2" + ids + table);
  EXPECT_EQ(stacks_of(waits, 1), (Stacks{{stack, 700}}));
  EXPECT_EQ(waits.columns.at(1).type.unit, "microseconds");

  const Profile cpu = read(machine_words({0, 3, 1, 10, 0, 6, 5, 1, 2, 3, 4, 5, 0, 1, 0}) + table);
  EXPECT_EQ(stacks_of(cpu), (Stacks{{stack, 6}}));
}

TEST(LegacyPprof, ThreadsMayRepeatTheStackBefore) {
  const Profile profile = read(
      "--- threadz 1 ---\n--- Thread 7f01 (name: main/10) stack: ---\n  PC: 0x100: spin(int)\n  0x100 0x201\n"
      "  creator: 0x301\n--- Thread 7f02 (name: pool/11) stack: ---\n  [same as previous thread]\n");
  EXPECT_EQ(stacks_of(profile), (Stacks{{"0x200;spin(int) thread=main", 1}, {"0x200;spin(int) thread=pool", 1}}));
}

TEST(LegacyPprof, BannersBlankLinesAndCarriageReturnsChangeNothing) {
  for (const char* name : {"gperftools.heap", "go-heap.txt", "go-mutex.txt", "go-goroutine.txt", "go-dump.txt"}) {
    const std::string clean = recorded(name);
    std::string saved = "$ curl localhost:6060\n\n";
    for (const char c : clean) saved += c == '\n' ? " \r\n\r\n" : c == '\t' ? "    " : std::string(1, c);
    const Profile profile = read(saved);
    EXPECT_EQ(stacks_of(profile), stacks_of(read(clean))) << name;
    EXPECT_TRUE(warns(profile, "curl")) << name;
  }
}

TEST(LegacyPprof, CutAndJoinedTextIsNoticed) {
  const std::string heap = recorded("gperftools.heap");
  EXPECT_TRUE(warns(read(heap.substr(0, 150)), "of the 101 allocations"));
  EXPECT_TRUE(warns(read(heap.substr(0, heap.find("MAPPED"))), "no memory map"));
  EXPECT_TRUE(warns(read("goroutine profile: total 3\n2 @ 0x11\n"), "2 of the 3"));
  EXPECT_TRUE(fails_with(read_profile("--- mutex:\n", {}), "line 1: the contention profile stops"));
  EXPECT_TRUE(fails_with(read_profile("--- symbol\n0x1 f\n", {}), "ends before a profile starts"));
  EXPECT_TRUE(fails_with(read_profile(heap + heap, {}), "a second profile"));
}

TEST(LegacyPprof, ValuesPastSixtyFourBitsAreRounded) {
  const Profile profile = read("--- contentionz 1 ---\nsampling period = 4\n1 4611686018427387904 @ 0x11\n");
  EXPECT_EQ(totals_of(profile)["contentions"], Number(0x1p64));
}

TEST(LegacyPprof, HonoursTheLimits) {
  const std::string text = "goroutine profile: total 2\n1 @ 0x11 0x21\n1 @ 0x31\n";
  EXPECT_TRUE(read_profile(text, {.max_profile_frames = 3}));
  EXPECT_TRUE(fails_with(read_profile(text, {.max_profile_frames = 2}), "max_profile_frames"));
  EXPECT_TRUE(fails_with(read_profile("--- symbol\n0x10 a--b--c\n---\n" + text, {.max_profile_frames = 4}), "frames"));
  EXPECT_TRUE(fails_with(read_profile(recorded("gperftools.cpu"), {.max_profile_frames = 2}), "max_profile_frames"));
  EXPECT_TRUE(fails_with(read_profile(recorded("go-heap.txt"), {.max_sample_types = 3}), "max_sample_types"));
}

}  // namespace
}  // namespace ingle
