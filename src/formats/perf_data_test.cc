#include "formats/perf_data.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <zstd.h>

#include <random>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/perf/machine.h"
#include "formats/testing/columns.h"
#include "formats/testing/made_recording.h"

namespace ingle {
namespace {

using namespace testing;

constexpr perf::Task kShop{10, 10};
constexpr perf::Task kChild{11, 11};
constexpr uint64_t kKernel = 0xffffffff81000000;

std::string recorded(const std::string& name) {
  const std::string packed = data_file("perf-data/" + name + ".zst");
  Input input = must(Input::of_bytes(packed, {}));
  return std::string(must(input.whole()));
}

Profile read(std::string_view bytes) { return must(read_profile(bytes, {})); }
Stacks samples_of(const MadeRecording& made) { return stacks_of(read(made.bytes())); }

MadeRecording shop(const perf_event_attr& more = {}) {
  return MadeRecording(more).name(kShop, "shop").map(10, "/bin/shop", 0x1000, 0x1000).at(1);
}

bool warns(const Profile& profile, std::string_view part) {
  return profile.warnings.size() == 1 && profile.warnings[0].find(part) != std::string::npos;
}

// By sample type, thread name, and the file and place within a page of the leaf.
std::map<std::string, int64_t> leaves_of(const Profile& profile) {
  std::map<std::string, int64_t> leaves;
  for (const Column& column : profile.columns) {
    for (size_t row = 0; row < profile.samples.size(); ++row) {
      if (column.is_zero(row)) continue;
      const Frame& leaf = profile.tree.frame_of(profile.samples[row].node);
      const std::string file(profile.tree.text(profile.tree.mapping(leaf.mapping).file));
      const std::string& comm = profile.label_sets[at(profile.samples[row].labels)].at(0).text;
      leaves[fmt::format("{}{}{}{}{}", column.type.name, column.type.unit, comm, file, leaf.offset % 4096)] +=
          std::get<std::vector<int64_t>>(column.values)[row];
    }
  }
  return leaves;
}

std::string build_id_of(const Profile& profile, std::string_view file) {
  for (uint32_t id = 0; id < profile.tree.size().mappings; ++id) {
    const Mapping& mapping = profile.tree.mapping(MappingId{id});
    if (profile.tree.text(mapping.file) == file) return std::string(profile.tree.text(mapping.build_id));
  }
  return "no such mapping";
}

TEST(PerfData, HasTheSamplesThatPerfScriptLists) {
  for (const std::string name : {"chains", "pipe", "compressed", "group", "fields"}) {
    const Profile ours = read(data_file("perf-data/" + name + ".data.zst"));
    const Profile perfs = read(recorded(name + ".script"));
    EXPECT_EQ(leaves_of(ours), leaves_of(perfs)) << name;
    EXPECT_EQ(ours.metadata.default_type, perfs.metadata.default_type) << name;
    EXPECT_TRUE(name == "fields" ? warns(ours, "--call-graph dwarf") : ours.warnings.empty()) << name;
  }
}

TEST(PerfData, FindsBuildIdsInEitherPlace) {
  const Profile listed = read(recorded("chains.data"));
  const Profile mapped = read(recorded("pipe.data"));
  EXPECT_EQ(build_id_of(listed, "/tmp/demo/work").size(), 40);
  EXPECT_EQ(build_id_of(listed, "/tmp/demo/work"), build_id_of(mapped, "/tmp/demo/work"));
  EXPECT_EQ(build_id_of(listed, "[kernel.kallsyms]").size(), 40);
}

TEST(PerfData, KeepsThePeriodAndTheTime) {
  const Metadata metadata = read(recorded("chains.data")).metadata;
  EXPECT_EQ(metadata.period, (Period{"cpu-clock", "nanoseconds", kSecond / 499}));
  EXPECT_GT(metadata.time, 50 * 365 * kDay);
  EXPECT_GT(metadata.duration, 30 * kMillisecond);
}

TEST(PerfData, TrimsPaddedBuildIdsAndDropsAmbiguousOnes) {
  const auto listing = [](char fill, size_t size, const std::string& file) {
    return std::string(4, '\0') + std::string(size, fill) + std::string(24 - size, '\0') + file + '\0';
  };
  MadeRecording made = shop().map(10, "/lib/two", 0x2000, 0x1000).sample(kShop, {0x1010, 0x2010});
  made.record(67, 0, listing('\x11', 8, "/bin/shop"));
  made.record(67, 0, listing('\x22', 20, "/lib/two")).record(67, 0, listing('\x33', 20, "/lib/two"));
  EXPECT_EQ(build_id_of(read(made.bytes()), "/bin/shop"), "1111111111111111");
  EXPECT_EQ(build_id_of(read(made.bytes()), "/lib/two"), "");
}

TEST(PerfData, MovesReturnAddressesBackAndJoinsContexts) {
  MadeRecording made =
      shop().map(UINT32_MAX, "[kernel.kallsyms]_text", kKernel, 0x1000, kKernel, PERF_RECORD_MISC_KERNEL);
  made.kernel_sample(kShop, kKernel + 0x10,
                     {PERF_CONTEXT_KERNEL, kKernel + 0x14, kKernel + 0x21, PERF_CONTEXT_USER, 0x1030, 0x2000});
  made.kernel_sample(kShop, kKernel + 0x10, {PERF_CONTEXT_USER, 0x1030});
  made.sample(kShop, {0x1030, 0x1041, 0x7777, 0, 0x8888}).sample(kShop, {0x9999});
  EXPECT_EQ(samples_of(made),
            (Stacks{{"shop+0xfff;shop+0x30;[kernel.kallsyms]+0x20;[kernel.kallsyms]+0x10 comm=shop", 1},
                    {"shop+0x30;[kernel.kallsyms]+0x10 comm=shop", 1},
                    {"[unknown];shop+0x40;shop+0x30 comm=shop", 1},
                    {"0x9999 comm=shop", 1}}));
}

TEST(PerfData, InheritsMappingsUntilExec) {
  MadeRecording made = shop().fork(kShop, kChild).fork(kShop, {10, 12}).map(10, "/lib/late", 0x5000, 0x1000, 0x8000);
  made.sample(kChild, {0x1010}).sample(kChild, {0x5010}).name({10, 12}, "pool").sample({10, 12}, {0x5010});
  made.exec(11, "git").kernel_sample(kChild, 0x70, {PERF_CONTEXT_USER, 0x1020}).map(11, "/bin/git", 0x3000, 0x1000);
  made.sample(kChild, {0x3010, 0x1011}).exit(kChild).sample(kChild, {0x3020});
  made.fork(kShop, kChild).sample(kChild, {0x3030}).sample({99, 99}, {0x1010});
  EXPECT_EQ(samples_of(made), (Stacks{{"shop+0x10 comm=shop", 1},
                                      {"0x5010 comm=shop", 1},
                                      {"late+0x8010 comm=pool", 1},
                                      {"shop+0x20;0x70 comm=git", 1},
                                      {"[unknown];git+0x10 comm=git", 1},
                                      {"git+0x20 comm=git", 1},
                                      {"0x3030 comm=shop", 1},
                                      {"0x1010 comm=:99", 1}}));
}

TEST(PerfData, GivesAnonymousCodeTheNameOfItsJitMap) {
  const MadeRecording made = shop().map(10, "//anon", 0x7000, 0x1000, 0x7000).sample(kShop, {0x7010});
  EXPECT_EQ(samples_of(made), (Stacks{{"perf-10.map+0x7010 comm=shop", 1}}));
}

TEST(PerfData, OrdersRecordsByTimeAcrossRounds) {
  MadeRecording made = shop().at(30).sample(kChild, {0x3010}).end_round();
  made.at(10).fork(kShop, kChild).exec(11, "git").at(20).map(11, "/bin/git", 0x3000, 0x1000);
  made.at(50).map(11, "/bin/later", 0x3000, 0x1000).end_round().at(40).sample(kChild, {0x3010}).end_round();
  EXPECT_EQ(samples_of(made), (Stacks{{"git+0x10 comm=git", 2}}));
}

TEST(PerfData, LaterMappingsHideEarlierOnes) {
  std::mt19937 random(1);
  size_t pieces = 0;
  perf::AddressSpace space(pieces);
  std::vector<uint64_t> owners(300);
  for (uint64_t serial = 1; serial < 500; ++serial) {
    const perf::Region region{.start = random() % 250, .size = random() % (serial % 9 == 0 ? 50 : 6), .serial = serial};
    space.add(std::make_shared<perf::Region>(region));
    for (uint64_t i = 0; i < region.size; ++i) owners[region.start + i] = serial;
    for (uint64_t address = 0; address < owners.size(); ++address) {
      const perf::Region* found = space.find(address);
      ASSERT_EQ(found != nullptr ? found->serial : 0, owners[address]);
    }
    ASSERT_EQ(pieces, space.size());
  }
}

TEST(PerfData, ForgetsProcessesThatEndedLongAgo) {
  perf::Machine machine({});
  for (uint32_t pid = 100; pid < 10'000; ++pid) {
    machine.fork(kShop, {pid, pid}, 1);
    machine.exit({pid, pid});
  }
  EXPECT_EQ(machine.process(100), nullptr);
  EXPECT_NE(machine.process(9999), nullptr);
  EXPECT_NE(machine.process(kShop.pid), nullptr);
}

TEST(PerfData, ExplainsWhatIsLostOrNotRead) {
  const MadeRecording lost = shop().sample(kShop, {0x1010}).record(PERF_RECORD_LOST, 0, words_of({1, 7}));
  EXPECT_TRUE(warns(read(lost.bytes()), "perf lost 7 samples"));
  EXPECT_TRUE(warns(read(MadeRecording(lost).record(PERF_RECORD_LOST_SAMPLES, 0, words_of({7})).bytes()), "lost 7 "));

  perf_event_attr branches{};
  branches.sample_type = PERF_SAMPLE_BRANCH_STACK;
  branches.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX;
  EXPECT_TRUE(warns(read(shop(branches).sample(kShop, {0x1010}, 0, words_of({1, 0, 2, 3, 4})).bytes()), "graph lbr"));
  EXPECT_TRUE(fails_with(read_profile(shop(branches).sample(kShop, {0x1010}, 0, words_of({1, 0, 2, 3})).bytes(), {}),
                         "no samples; skipped 1 of its records"));

  const std::string trace = shop().record(71, 0, words_of({24, 0, 0, 0, 0})).bytes() + std::string(24, '\0');
  const std::string sample = shop().sample(kShop, {0x1010}).bytes().substr(shop().bytes().size());
  EXPECT_TRUE(warns(read(trace + sample), "Intel PT"));
  EXPECT_TRUE(fails_with(read_profile(trace + words_of({9}), {}), "of the records: a record has 0 bytes"));

  std::string threads = recorded("chains.data");
  threads[72 + 3] |= 1;
  EXPECT_TRUE(fails_with(read_profile(threads, {}), "--threads"));
}

TEST(PerfData, ReadsWhatThereIsOfARecordingThatWasCutOff) {
  const std::string whole = recorded("chains.data");
  int64_t most = 0;
  for (size_t size = 8; size < whole.size(); size += 61) {
    const Result<Profile> part = read_profile(whole.substr(0, size), {});
    if (!part) {
      EXPECT_EQ(most, 0) << part.error().message;
      continue;
    }
    const int64_t total = std::get<int64_t>(part->columns[0].total());
    EXPECT_GE(total, std::exchange(most, total));
    EXPECT_TRUE(warns(*part, "cut off") || leaves_of(*part) == leaves_of(read(whole))) << size;
  }
  EXPECT_GT(most, 0);
}

TEST(PerfData, ReadsTheFileOfAPerfThatWasKilled) {
  std::string file = recorded("chains.data");
  std::array<uint64_t, 2> records{};
  file.copy(reinterpret_cast<char*>(records.data()), 16, 40);
  file.resize(records[0] + records[1]);
  const Profile profile = read(file.replace(48, 8, 8, '\0'));
  EXPECT_TRUE(warns(profile, "before perf had finished it"));
  EXPECT_EQ(whole_totals(profile).at("cpu-clock"), whole_totals(read(recorded("chains.data"))).at("cpu-clock"));
}

std::string packed(const std::string& records) {
  std::string bytes(ZSTD_compressBound(records.size()), '\0');
  bytes.resize(ZSTD_compress(bytes.data(), bytes.size(), records.data(), records.size(), 1));
  return bytes;
}

TEST(PerfData, ExpandsRecordsAcrossCompressedOnesOfBothKinds) {
  MadeRecording plain = shop();
  for (uint64_t i = 0; i < 5000; ++i) plain.sample(kShop, {0x1000 + i % 7});
  const std::string stream = packed(plain.bytes().substr(shop().bytes().size()));
  const std::string rest = stream.substr(20);
  const MadeRecording made =
      shop().record(81, 0, stream.substr(0, 20)).record(83, 0, words_of({rest.size()}) + rest + "pad");
  EXPECT_EQ(samples_of(made), samples_of(plain));
  EXPECT_TRUE(fails_with(read_profile(made.bytes(), {.max_profile_bytes = 100'000}), "max_profile_bytes"));
  EXPECT_TRUE(fails_with(read_profile(shop().record(81, 0, "not zstd").bytes(), {}), "compressed record is damaged"));
}

TEST(PerfData, KeepsToTheLimits) {
  const std::string file = recorded("chains.data");
  EXPECT_TRUE(fails_with(read_profile(file, {.max_profile_frames = 20}), "max_profile_frames"));
  EXPECT_TRUE(fails_with(read_profile(file, {.max_sample_types = 3}), "max_sample_types"));
}

}  // namespace
}  // namespace ingle
