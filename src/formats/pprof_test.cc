#include "formats/pprof.h"

#include "base/gzip.h"
#include "base/protobuf.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/pprof_message.h"
#include "profile/profile_builder.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;
using testing::stacks_of;

// main calls outer, into which inner is inlined; and main calls an address with no symbol.
pprof::Message detailed_message(uint64_t load_address = 0x400000) {
  pprof::Message m;
  m.strings = {"",      "cpu",   "nanoseconds", "/bin/app", "abc123", "main",  "outer",
               "inner", "app.c", "tenant",      "blue",     "size",   "bytes", "a note"};
  m.sample_types = {{1, 2}};
  m.mappings = {{load_address, load_address + 0x9000, 0x1000, 3, 4, true, true, false, true}};
  m.functions = {{5, 5, 8, 1}, {6, 6, 8, 10}, {7, 7, 8, 20}};
  m.lines = {{0, 3, 0}, {2, 22, 5}, {1, 12, 7}};
  m.locations = {{0, load_address + 0x10, {0, 1}}, {0, load_address + 0x20, {1, 2}, true}, {0, load_address + 0x30}};
  m.stacks = {1, 0, 2, 0};
  m.values = {7, -2, 5};
  m.labels = {{11, 0, 64, 12}, {9, 10}};
  m.samples = {{{0, 2}, {0, 1}, {0, 2}}, {{2, 2}, {1, 1}}, {{}, {2, 1}}};
  m.time_nanos = 1000;
  m.duration_nanos = 10;
  m.period_type = {1, 2};
  m.period = 100;
  m.comments = {13};
  m.default_sample_type = 1;
  return m;
}

const Stacks kDetailedStacks = {
    {"main:3;outer:12;inner:22 size=64 tenant=blue", 7}, {"main:3;app+0x1030", -2}, {"", 5}};

Profile read(const pprof::Message& message) { return must(read_pprof(pprof::serialize(message), {})); }

TEST(Pprof, ReadsInlinedFramesLabelsAndBareAddresses) {
  const Profile profile = read(detailed_message());
  EXPECT_EQ(stacks_of(profile), kDetailedStacks);
  const NodeId leaf = profile.samples[0].node;
  EXPECT_TRUE(profile.tree.frame_of(leaf).inlined);
  EXPECT_FALSE(profile.tree.frame_of(profile.tree.node(leaf).parent).inlined);
  EXPECT_EQ(profile.tree.frame_of(leaf).offset, 0x1020U);
  EXPECT_EQ(profile.tree.text(profile.tree.mapping(profile.tree.frame_of(leaf).mapping).build_id), "abc123");
}

TEST(Pprof, WritesBackEveryDetail) {
  const std::string bytes = write_pprof(read(detailed_message()));
  EXPECT_EQ(stacks_of(must(read_pprof(bytes, {}))), kDetailedStacks);

  const pprof::Message m = must(pprof::parse(bytes));
  ASSERT_EQ(m.locations.size(), 3U);
  const pprof::Location& leaf = m.locations[m.stack_of(m.samples[0])[0]];
  EXPECT_EQ(leaf.address, 0x400020U);
  EXPECT_TRUE(leaf.folded);
  ASSERT_EQ(leaf.lines.size, 2U);
  const pprof::Line& inner = m.lines_of(leaf)[0];
  EXPECT_EQ(m.strings[m.functions[inner.function].name], "inner");
  EXPECT_EQ(m.functions[inner.function].start_line, 20);
  EXPECT_EQ(inner.column, 5);
  const pprof::Mapping& mapping = m.mappings[leaf.mapping];
  EXPECT_EQ(std::tie(mapping.start, mapping.limit, mapping.offset), std::tuple(0x400000U, 0x409000U, 0x1000U));
  EXPECT_TRUE(mapping.has_inline_frames && !mapping.has_line_numbers);
  EXPECT_EQ(m.strings[m.labels_of(m.samples[0])[0].unit], "bytes");
  EXPECT_EQ(std::tie(m.time_nanos, m.duration_nanos, m.period), std::tuple(1000, 10, 100));
  EXPECT_EQ(m.strings[m.comments.at(0)], "a note");
  EXPECT_EQ(m.strings[m.default_sample_type], "cpu");
}

TEST(Pprof, OneBinaryAtTwoAddressesMerges) {
  ProfileBuilder sum;
  must(sum.add(read(detailed_message(0x400000))));
  must(sum.add(read(detailed_message(0x7f0000))));
  const Profile profile = std::move(sum).finish();
  EXPECT_EQ(profile.samples.size(), 3U);
  EXPECT_EQ(stacks_of(profile).at("main:3;app+0x1030"), -4);
}

TEST(Pprof, RandomProfilesRoundTrip) {
  std::mt19937 random(2);
  for (int round = 0; round < 30; ++round) {
    const Stacks stacks = testing::random_stacks(random, 60);
    const std::string plain = write_pprof(testing::profile_of(stacks));
    const std::string bytes = round % 2 == 0 ? std::string(Gzip().compress(plain)) : plain;
    EXPECT_EQ(is_gzip(bytes), round % 2 == 0);
    EXPECT_EQ(stacks_of(must(read_profile(bytes, {}))), stacks);
  }
}

TEST(Pprof, RoundingFractionsKeepsTheTotal) {
  Profile profile = testing::profile_of({{"a", 0}, {"b", 0}, {"c", 0}, {"d", 0}, {"e", 0}});
  profile.columns[0].values = std::vector<double>(5, 0.4);
  EXPECT_EQ(must(read_pprof(write_pprof(profile), {})).columns[0].total(), Number(int64_t{2}));
}

TEST(Pprof, ARepeatedSampleTypeKeepsItsKindWhenWrittenBack) {
  for (const auto& [name, kind] : {std::pair("space", Kind::kGauge), std::pair("space_2", Kind::kGauge),
                                   std::pair("inuse", Kind::kCounter), std::pair("space_", Kind::kCounter)}) {
    const Profile profile = read({.sample_types = {{1}, {1}}, .strings = {"", name}});
    const Profile again = must(read_pprof(write_pprof(profile), {}));
    EXPECT_EQ(again.columns.at(1).type, (SampleType{std::string(name) + "_2", "", kind}));
    EXPECT_EQ(again.columns.at(1).type, profile.columns.at(1).type);
  }
}

TEST(Pprof, DeepStacksNeedNoRecursion) {
  pprof::Message m = detailed_message();
  m.stacks.assign(100'000, 0);
  m.samples = {{{0, m.stacks.size()}, {0, 1}}};
  EXPECT_EQ(must(pprof::parse(write_pprof(read(m)))).stacks.size(), 100'000U);
}

TEST(Pprof, TakesHugeIdsAndUnpackedNumbersInAnyOrder) {
  constexpr uint64_t kId = UINT64_MAX - 1;
  ProtoWriter out;
  out.message(2, [&] {
    out.number(2, 9);
    out.number(1, kId);
    out.packed(1, std::vector<uint64_t>{kId});
  });
  out.bytes(99, "unknown");
  for (const char* text : {"", "f"}) out.bytes(6, text);
  out.message(4, [&] {
    out.message(4, [&] { out.number(1, kId); });
    out.number(1, kId);
  });
  out.message(5, [&] {
    out.number(2, 1);
    out.number(1, kId);
  });
  out.message(1, [] {});
  EXPECT_EQ(stacks_of(must(read_profile(out.take(), {}))), (Stacks{{"f;f", 9}}));
}

// These all share one bucket of libstdc++'s unordered_map, in which each would be compared with every other.
TEST(Pprof, TakesManyIdsWithOneStride) {
  constexpr uint64_t kStride = 172'933;
  ProtoWriter out;
  out.message(1, [] {});
  out.bytes(6, "");
  for (uint64_t i = 1; i <= kStride; ++i) out.message(4, [&] { out.number(1, i * kStride); });
  out.message(2, [&] {
    out.number(1, 1000 * kStride);
    out.number(2, 1);
  });
  EXPECT_EQ(must(pprof::parse(out.take())).stacks, std::vector<pprof::Index>{999});
}

TEST(Pprof, NamesTheCauseAndPositionOfDamage) {
  const auto with = [](void (*damage)(pprof::Message&)) {
    pprof::Message m = detailed_message();
    damage(m);
    return read_pprof(pprof::serialize(m), {});
  };
  EXPECT_TRUE(fails_with(with([](auto& m) { m.stacks[0] = 8; }), "at byte 6: location 9 is used, but not defined"));
  EXPECT_TRUE(fails_with(with([](auto& m) { m.lines[0].function = 8; }), "function 9 is used"));
  EXPECT_TRUE(fails_with(with([](auto& m) { m.locations[0].mapping = 8; }), "mapping 9 is used"));
  EXPECT_TRUE(fails_with(with([](auto& m) { m.functions[0].file = 14; }), "string 14 is used, but there are only 14"));
  EXPECT_TRUE(fails_with(with([](auto& m) { m.samples[0].values.size = 2; }), "2 values for 1 sample types"));
  const std::string good = pprof::serialize(detailed_message());
  EXPECT_TRUE(fails_with(read_profile(good + good, {}), "a second profile is appended"));
  EXPECT_TRUE(fails_with(read_profile(good.substr(0, 20), {}), "cut off"));
  EXPECT_TRUE(fails_with(read_profile("", {}), "empty"));
  EXPECT_TRUE(fails_with(read_profile("\n<html>", {}), "no format that Ingle reads"));
}

TEST(Pprof, EveryPrefixAndByteChangeIsReadOrRefused) {
  const std::string good = pprof::serialize(detailed_message());
  size_t read_count = 0;
  const auto attempt = [&](const std::string& bytes) {
    const Result<Profile> profile = read_pprof(bytes, {});
    if (!profile) return;
    ++read_count;
    EXPECT_TRUE(read_pprof(write_pprof(*profile), {}));
  };
  for (size_t i = 0; i < good.size(); ++i) {
    attempt(good.substr(0, i));
    for (int mask = 1; mask < 256; ++mask) {
      std::string changed = good;
      changed[i] = static_cast<char>(changed[i] ^ mask);
      attempt(changed);
    }
  }
  EXPECT_GT(read_count, 100U);
}

TEST(Pprof, LimitsAreNamed) {
  const std::string bytes = pprof::serialize(detailed_message());
  EXPECT_TRUE(read_pprof(bytes, {.max_profile_frames = 5}));
  EXPECT_TRUE(fails_with(read_pprof(bytes, {.max_profile_frames = 4}), "max_profile_frames"));
  const std::string bomb(Gzip().compress(std::string(100'000, '\0')));
  EXPECT_TRUE(fails_with(read_profile(bomb, {.max_profile_bytes = 1000}), "max_profile_bytes"));
}

}  // namespace
}  // namespace ingle
