#include "formats/jfr.h"

#include <bit>
#include <random>

#include "base/protobuf.h"
#include "base/testing/data.h"
#include "base/testing/results.h"
#include "base/varint.h"
#include "formats/formats.h"
#include "formats/jfr/stacks.h"
#include "formats/testing/columns.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::frame_named;
using testing::must;
using testing::Stacks;
using testing::stacks_named;
using testing::whole_totals;
using Totals = std::map<std::string, int64_t>;

std::string recording(const std::string& name) {
  const std::string compressed = testing::data_file("jfr/" + name + ".jfr.gz");
  Input input = must(Input::of_bytes(compressed, {}));
  return std::string(must(input.whole()));
}

Profile read(const std::string& bytes) { return must(read_profile(bytes, {})); }

TEST(Jfr, GivesEachClassItsCountAndWeightsBesideTheUsualTypes) {
  const Profile profile = read(recording("jdk17"));
  EXPECT_EQ(whole_totals(profile), (Totals{{"cpu", 30 * (10 * kMillisecond)},
                                           {"alloc_space", 10739856 + 12919336},
                                           {"alloc_objects", 94973},
                                           {"contentions", 1},
                                           {"delay", 199902414},
                                           {"jdk.ExecutionSample", 30},
                                           {"jdk.JavaMonitorEnter", 1},
                                           {"jdk.JavaMonitorEnter.duration", 199902414},
                                           {"jdk.ObjectAllocationInNewTLAB", 59},
                                           {"jdk.ObjectAllocationInNewTLAB.allocationSize", 421752},
                                           {"jdk.ObjectAllocationInNewTLAB.tlabSize", 10739856},
                                           {"jdk.ObjectAllocationOutsideTLAB", 1241},
                                           {"jdk.ObjectAllocationOutsideTLAB.allocationSize", 12919336},
                                           {"jdk.ObjectAllocationSample", 121},
                                           {"jdk.ObjectAllocationSample.weight", 39826376},
                                           {"jdk.ThreadSleep", 1},
                                           {"jdk.ThreadSleep.duration", 200100645},
                                           {"shop.Order", 2},
                                           {"shop.Order.payload", 120}}));
  EXPECT_EQ(profile.metadata.default_type, "cpu");
  EXPECT_EQ(profile.metadata.period, (Period{"cpu", "nanoseconds", 10 * kMillisecond}));
  EXPECT_EQ(format_time(profile.metadata.time), "2026-12-25T14:58:19Z");
  EXPECT_GT(profile.metadata.duration, 500 * kMillisecond);
}

TEST(Jfr, KeepsLinesFilesThreadsAndClasses) {
  const Profile profile = read(recording("jdk17"));
  Stacks samples = stacks_named(profile, "jdk.ExecutionSample");
  EXPECT_EQ(samples["shop.Work.main:57;shop.Work.spin:26 thread=main"], 20);
  EXPECT_EQ(samples["shop.Work.main:57;shop.Work.spin:26;shop.Work.mix:21 thread=main"], 5);
  EXPECT_EQ(stacks_named(profile, "jdk.ThreadSleep"),
            (Stacks{{"shop.Work.main:63;java.lang.Thread.sleep thread=main", 1}}));
  EXPECT_TRUE(stacks_named(profile, "delay")
                  .begin()
                  ->first.ends_with("shop.Work.waitForLock:43 class=java.lang.Object thread=größe-工😀"));
  EXPECT_TRUE(stacks_named(profile, "alloc_space")
                  .contains("shop.Work.main:58;shop.Work.allocate:31 class=byte[] thread=main"));
  EXPECT_EQ(profile.tree.text(frame_named(profile, "shop.Work.spin").file), "shop/Work.java");
}

TEST(Jfr, KeepsNoEnvironmentVariable) {
  const std::string bytes = recording("jdk17");
  ASSERT_NE(bytes.find("not-for-the-profile"), std::string::npos);
  const Profile profile = read(bytes);
  std::string kept;
  for (uint32_t id = 0; id < profile.tree.size().strings; ++id) kept += profile.tree.text(StringId{id});
  for (const LabelSet& labels : profile.label_sets) {
    for (const SampleLabel& label : labels) kept += label.text;
  }
  EXPECT_EQ(kept.find("not-for-the-profile"), std::string::npos);
  EXPECT_TRUE(profile.metadata.comments.empty());
}

TEST(Jfr, CountsCpuTimeOnceWhenTwoSamplersRan) {
  EXPECT_EQ(whole_totals(read(recording("jdk25-cpu-time"))),
            (Totals{{"cpu", 310 * kMillisecond},
                    {"jdk.CPUTimeSample", 31},
                    {"jdk.CPUTimeSample.samplingPeriod", 310 * kMillisecond},
                    {"jdk.ExecutionSample", 16}}));
}

TEST(Jfr, TellsCpuFromWallTime) {
  Totals both = whole_totals(read(recording("async-cpu-wall")));
  EXPECT_EQ(both["cpu"], 166 * (10 * kMillisecond));
  EXPECT_EQ(both["profiler.WallClockSample"], 762);
  EXPECT_EQ(both["wall"], 2542 * (20 * kMillisecond));

  // Here one class holds the samples of both: 160 with no state, 220 runnable and 1,492 sleeping.
  Totals unbatched = whole_totals(read(recording("async-unbatched-live")));
  EXPECT_EQ(unbatched["jdk.ExecutionSample"], 1872);
  EXPECT_EQ(unbatched["cpu"], 160 * (10 * kMillisecond));
  EXPECT_EQ(unbatched["wall"], (220 + 1492) * (20 * kMillisecond));

  const Profile wall = read(recording("async-wall"));
  EXPECT_EQ(wall.metadata.default_type, "wall");
  EXPECT_EQ(whole_totals(wall)["wall"], 2155 * (20 * kMillisecond));
  EXPECT_EQ(whole_totals(wall)["cpu"], 292 * (20 * kMillisecond));
}

TEST(Jfr, NamesNativeFramesWithoutTheirLibrary) {
  const Profile profile = read(recording("async-wall"));
  const Frame frame = frame_named(profile, "__clock_nanosleep");
  EXPECT_EQ(profile.tree.text(profile.tree.mapping(frame.mapping).file), "libc.so.6");
  EXPECT_EQ(frame.file, kEmptyString);
}

TEST(Jfr, AveragesLiveObjectsOverChunks) {
  const std::string chunk = recording("async-unbatched-live");
  const Profile profile = read(chunk + chunk);
  EXPECT_EQ(whole_totals(profile)["profiler.LiveObject.allocationSize"], 2 * 20144);
  EXPECT_EQ(whole_totals(profile)["inuse_space"], 20144);
  EXPECT_EQ(profile.columns[testing::column_named(profile, "inuse_space")].type.kind, Kind::kGauge);
  EXPECT_EQ(profile.metadata.duration, read(chunk).metadata.duration) << "time that overlaps counts once";
}

TEST(Jfr, ResolvesIdsWithinEachChunk) {
  const std::string first = recording("async-cpu-wall");
  const std::string second = recording("async-unbatched-live");
  Stacks expected = stacks_named(read(first), "cpu");
  for (const auto& [stack, value] : stacks_named(read(second), "cpu")) expected[stack] += value;
  EXPECT_EQ(stacks_named(read(first + second), "cpu"), expected);
}

TEST(Jfr, SaysWhereItIsCutOff) {
  const std::string whole = recording("jdk17");
  EXPECT_TRUE(fails_with(read_profile(whole.substr(0, 30), {}), "cut off: the chunk at byte 0 ends within its header"));
  const auto cut = read_profile(whole + whole.substr(0, 1000), {});
  EXPECT_TRUE(fails_with(cut, "cut off: the chunk at byte 246909 has 1000 of its 246909 bytes"));
  EXPECT_TRUE(fails_with(cut, "head -c 246909"));
  EXPECT_TRUE(fails_with(read_profile(whole + "more", {}), "what follows byte 246909 is no chunk"));
}

TEST(Jfr, ReadsAChunkThatIsStillBeingWrittenUpToItsLastFlush) {
  std::string live = recording("jdk17") + "half an event";
  live[64] = 3;
  const Profile profile = read(live);
  EXPECT_EQ(whole_totals(profile)["jdk.ExecutionSample"], 30);
  EXPECT_NE(profile.warnings.at(0).find("still being written"), std::string::npos);
}

TEST(Jfr, HonoursTheLimits) {
  EXPECT_TRUE(fails_with(read_profile(recording("jdk17"), {.max_profile_frames = 10}), "max_profile_frames"));
  EXPECT_TRUE(fails_with(read_profile(recording("jdk17"), {.max_sample_types = 5}), "max_sample_types"));
}

TEST(Jfr, GuessesTheSourceFile) {
  EXPECT_EQ(jfr::source_file_of("com/foo/Bar$Inner$1"), "com/foo/Bar.java");
  EXPECT_EQ(jfr::source_file_of("com/foo/Bar$$Lambda$7.0x0000800"), "com/foo/Bar.java");
  EXPECT_EQ(jfr::source_file_of("com/foo/MainKt"), "com/foo/Main.kt");
  EXPECT_EQ(jfr::source_file_of("com/sun/proxy/$Proxy1"), "");
}

TEST(Jfr, DecodesEachFormOfString) {
  const auto decode = [](std::string_view bytes) { return jfr::Stream(bytes).string(); };
  EXPECT_EQ(decode("\x03\x06\xED\xA0\xBD\xED\xB8\x80"), "😀");
  EXPECT_EQ(decode("\x04\x03\x41\xBD\xB0\x03\x80\xBC\x03"), "A😀");
  EXPECT_EQ(decode("\x05\x01\xE9"), "é");
  EXPECT_EQ(decode("\x03\x09short"), "");
}

// Makes a chunk, for the events of recorders that the tests cannot run. Stack 1 is A.inner, inlined into A.outer.
class MadeChunk {
 public:
  // A field is "name:type", and its type may end in * for a reference or [ for an array. "millis" is a timespan.
  void declare(const std::string& name, const std::vector<std::string>& fields = {}) {
    classes_ += element("class", {{"name", name}, {"id", std::to_string(id(name))}}, fields.size());
    ++class_count_;
    for (const std::string& field : fields) {
      std::string type = field.substr(field.find(':') + 1);
      std::map<std::string, std::string> attributes = {{"name", field.substr(0, field.find(':'))}};
      if (type.back() == '*') attributes["constantPool"] = "true";
      if (type.back() == '[') attributes["dimension"] = "1";
      if (attributes.size() > 1) type.pop_back();
      const bool millis = type == "millis";
      attributes["class"] = std::to_string(id(millis ? "long" : type));
      classes_ += element("field", attributes, millis ? 1 : 0);
      if (!millis) continue;
      classes_ +=
          element("annotation", {{"class", std::to_string(id("jdk.jfr.Timespan"))}, {"value", "MILLISECONDS"}}, 0);
    }
  }

  void add(const std::string& name, const std::string& fields) { events_ += event(id(name), fields); }

  static std::string numbers(std::initializer_list<uint64_t> values) {
    std::string out;
    for (const uint64_t value : values) append_varint(out, value);
    return out;
  }
  static std::string text(const std::string& value) { return numbers({3, value.size()}) + value; }
  static std::string real(float value) { return big_endian(std::bit_cast<uint32_t>(value)).substr(4); }

  uint64_t id(const std::string& name) { return ids_.emplace(name, ids_.size() + 2).first->second; }

  std::string finish() {
    for (const char* name : {"long", "int", "float", "boolean", "java.lang.String", "jdk.jfr.Timespan"}) declare(name);
    declare("Class", {"name:java.lang.String"});
    declare("Kind", {"description:java.lang.String"});
    declare("Method", {"type:Class*", "name:java.lang.String"});
    declare("Frame", {"method:Method*", "lineNumber:int", "type:Kind*"});
    declare("Stack", {"truncated:boolean", "frames:Frame["});
    const std::string pools = numbers({0, 0, 0, 0, 5, id("long"), 0, id("Class"), 1, 1}) + text("A") +
                              numbers({id("Kind"), 1, 1}) + text("Inlined") + numbers({id("Method"), 2, 1, 1}) +
                              text("inner") + numbers({2, 1}) + text("outer") +
                              numbers({id("Stack"), 2, 1, 0, 2, 1, 7, 1, 2, 9, 0, 2, 1, 1, 1, 7, 1});
    std::string tree = element("root", {}, 1);
    tree += element("metadata", {}, class_count_) + classes_;
    const std::string before = events_ + event(1, pools);
    const std::string body = before + event(0, numbers({0, 0, 0, words_.size()}) + word_table_ + tree);
    std::string header("FLR\0\0\2\0\0", 8);
    for (const uint64_t value : {68 + body.size(), 68 + events_.size(), 68 + before.size()})
      header += big_endian(value);
    for (const Nanos value : {kDay, kSecond, Nanos{0}, kSecond}) header += big_endian(value);
    return header + big_endian(1).substr(4) + body;
  }

 private:
  static std::string big_endian(uint64_t value) {
    std::string out;
    for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
    return out;
  }

  static std::string event(uint64_t type, const std::string& fields) {
    const std::string rest = numbers({type}) + fields;
    const size_t size = rest.size() + 2;
    return std::string{static_cast<char>(size | 0x80), static_cast<char>(size >> 7)} + rest;
  }

  std::string word(const std::string& value) {
    const auto [entry, is_new] = words_.emplace(value, words_.size());
    if (is_new) word_table_ += text(value);
    return numbers({entry->second});
  }

  std::string element(const std::string& tag, const std::map<std::string, std::string>& attributes, size_t children) {
    std::string out = word(tag) + numbers({attributes.size()});
    for (const auto& [key, value] : attributes) out += word(key) + word(value);
    return out + numbers({children});
  }

  std::map<std::string, uint64_t> ids_;
  std::map<std::string, uint64_t> words_;
  std::string word_table_;
  std::string classes_;
  size_t class_count_ = 0;
  std::string events_;
};

std::string datadog_chunk() {
  MadeChunk chunk;
  chunk.declare("datadog.DatadogProfilerConfig", {"cpuInterval:millis", "wallInterval:millis"});
  chunk.declare("datadog.ExecutionSample", {"stackTrace:Stack*", "weight:long"});
  chunk.declare("datadog.MethodSample", {"stackTrace:Stack*", "weight:long"});
  chunk.declare("datadog.ObjectSample", {"stackTrace:Stack*", "size:long", "weight:float"});
  chunk.add("datadog.ExecutionSample", MadeChunk::numbers({1, 2}));
  chunk.add("datadog.MethodSample", MadeChunk::numbers({1, 3}));
  chunk.add("datadog.ObjectSample", MadeChunk::numbers({1, 100}) + MadeChunk::real(4.25));
  chunk.add("datadog.DatadogProfilerConfig", MadeChunk::numbers({10, 50}));
  return chunk.finish();
}

TEST(Jfr, WeighsTheEventsOfDatadog) {
  const Profile profile = read(datadog_chunk());
  const std::string stack = "A.outer:9;A.inner:7";
  EXPECT_EQ(stacks_named(profile, "cpu"), (Stacks{{stack, 20 * kMillisecond}}));
  EXPECT_EQ(stacks_named(profile, "wall"), (Stacks{{stack, 150 * kMillisecond}}));
  EXPECT_EQ(stacks_named(profile, "alloc_space"), (Stacks{{stack, 425}}));
  EXPECT_TRUE(frame_named(profile, "A.inner").inlined);
  EXPECT_FALSE(frame_named(profile, "A.outer").inlined);
}

MadeChunk chunk_with_samples(std::initializer_list<uint64_t> stacks) {
  MadeChunk chunk;
  chunk.declare("jdk.ExecutionSample", {"stackTrace:Stack*"});
  for (const uint64_t stack : stacks) chunk.add("jdk.ExecutionSample", MadeChunk::numbers({stack}));
  return chunk;
}

std::string labels_of_context_7() {
  ProtoWriter out;
  out.message(1, [&] {
    out.number(1, 7);
    out.message(2, [&] {
      out.message(1, [&] {
        out.number(1, 1);
        out.number(2, 2);
      });
    });
  });
  uint64_t id = 0;
  for (const char* text : {"user", "ann", "checkout"}) {
    out.message(2, [&] {
      out.number(1, ++id);
      out.bytes(2, text);
    });
  }
  return out.take();
}

TEST(Jfr, GivesAnAgentsSamplesTheirContextAndSpan) {
  MadeChunk chunk;
  chunk.declare("jdk.ExecutionSample", {"stackTrace:Stack*", "spanId:long", "spanName:long", "contextId:long",
                                        "traceIdHi:long", "traceIdLo:long"});
  chunk.add("jdk.ExecutionSample", MadeChunk::numbers({1, 0xAB, 3, 7, 1, 2}));
  chunk.add("jdk.ExecutionSample", MadeChunk::numbers({1, 0, 0, 7, 0, 0}));
  chunk.add("jdk.ExecutionSample", MadeChunk::numbers({1, 0, 0, 8, 0, 0}));
  const std::string file = chunk.finish();
  const std::string labels = labels_of_context_7();
  const jfr::Contexts contexts = must(jfr::Contexts::parse(labels));
  const std::string stack = "A.outer:9;A.inner:7";
  const std::string span = " span_id=00000000000000ab span_name=checkout trace_id=00000000000000010000000000000002";
  EXPECT_EQ(stacks_named(must(read_agent_jfr(file, contexts, 5, {})), "cpu"),
            (Stacks{{stack, 5}, {stack + " user=ann", 5}, {stack + span + " user=ann", 5}}));
  EXPECT_EQ(stacks_named(read(file), "jdk.ExecutionSample"), (Stacks{{stack, 3}}));
  EXPECT_TRUE(fails_with(read_agent_jfr(file, contexts, 5, {.max_profile_bytes = 100}), "the text of the labels"));
  EXPECT_FALSE(jfr::Contexts::parse(std::string_view(labels).substr(0, labels.size() - 1)));
}

TEST(Jfr, AnAgentsRecordingWithNoEventsIsAnIdleProcess) {
  EXPECT_EQ(whole_totals(must(read_agent_jfr(chunk_with_samples({}).finish(), {}, 5, {}))), (Totals{{"cpu", 0}}));
}

TEST(Jfr, CountsEventsWhoseStackIsMissingOrTruncated) {
  const Profile profile = read(chunk_with_samples({0, 2, 77}).finish());
  EXPECT_EQ(whole_totals(profile), (Totals{{"jdk.ExecutionSample", 3}})) << "with no period there is no time";
  EXPECT_EQ(testing::stacks_of(profile), (Stacks{{"", 2}, {"A.inner:7", 1}}));
  EXPECT_EQ(profile.warnings.size(), 2);
  EXPECT_TRUE(fails_with(read_profile(chunk_with_samples({}).finish(), {}), "no events with stacks"));
}

TEST(Jfr, DoesNotCallCacheMissesTime) {
  for (const std::string event : {"cpu", "cache-misses"}) {
    MadeChunk chunk = chunk_with_samples({1});
    chunk.declare("jdk.ActiveRecording");
    chunk.declare("jdk.ActiveSetting", {"id:long", "name:java.lang.String", "value:java.lang.String"});
    chunk.add("jdk.ActiveSetting", MadeChunk::numbers({chunk.id("jdk.ActiveRecording")}) + MadeChunk::text("event") +
                                       MadeChunk::text(event));
    EXPECT_EQ(read(chunk.finish()).metadata.default_type, event == "cpu" ? "cpu" : "jdk.ExecutionSample");
  }
}

TEST(Jfr, ReadsOrRefusesDamagedChunks) {
  std::mt19937 random(4);
  const std::string whole = datadog_chunk();
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = whole;
    for (int i = 0; i < 3; ++i)
      damaged[4 + random() % (damaged.size() - 4)] = static_cast<char>(random() % (round % 2 == 0 ? 256 : 24));
    const auto profile = read_profile(damaged, {});
    EXPECT_TRUE(profile ? !profile->columns.empty() : profile.error().fault == Fault::kBadInput) << round;
  }
}

}  // namespace
}  // namespace ingle
