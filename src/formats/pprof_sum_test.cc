#include "formats/pprof_sum.h"

#include <functional>

#include "base/protobuf.h"
#include "base/testing/results.h"
#include "formats/pprof.h"
#include "formats/pprof/convert.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

// Written out, with rows and columns in their order, so that every detail is compared.
void expect_same_as_plain_sum(const std::vector<pprof::Message>& messages, size_t samples) {
  pprof::Sum quick;
  ProfileBuilder plain;
  for (const pprof::Message& message : messages) {
    must(quick.add(pprof::DigestedMessage(message)));
    must(plain.add(pprof::to_profile(message)));
  }
  const Profile ours = std::move(quick).finish();
  const Profile expected = std::move(plain).finish();
  EXPECT_EQ(write_pprof(ours), write_pprof(expected));
  EXPECT_EQ(ours.columns.at(0).profiles, expected.columns.at(0).profiles);
  EXPECT_EQ(ours.samples.size(), samples);
}

pprof::Message one_sample() {
  pprof::Message m;
  m.strings = {"", "cpu", "nanoseconds", "a", "b", "other", "milliseconds"};
  m.sample_types = {{1, 2}};
  m.mappings = {{0x1000, 0x9000, 0, 3, 4}};
  m.functions = {{3, 3, 4, 1}, {4, 4, 4, 1}};
  m.lines = {{0, 3, 1}, {1, 5, 1}, {1, 7, 1}};
  m.locations = {{0, 0x1010, {0, 2}}, {0, 0x1020, {2, 1}}};
  m.stacks = {0, 1};
  m.values = {7};
  m.labels = {{3, 0, 64, 4}};
  m.samples = {{{0, 2}, {0, 1}, {0, 1}}};
  return m;
}

using Change = std::function<void(pprof::Message&)>;

pprof::Message changed(const Change& change) {
  pprof::Message m = one_sample();
  change(m);
  return m;
}

TEST(PprofSum, EveryDetailKeepsSamplesApart) {
  using M = pprof::Message;
  const std::vector<Change> changes = {
      [](M& m) { m.strings[3] = "A"; },
      [](M& m) { m.mappings[0].file = 5; },
      [](M& m) { m.mappings[0].build_id = 5; },
      [](M& m) { m.mappings[0].limit = 0xA000; },
      [](M& m) { m.mappings[0].offset = 1; },
      [](M& m) { m.mappings[0].has_functions = true; },
      [](M& m) { m.mappings[0].has_filenames = true; },
      [](M& m) { m.mappings[0].has_line_numbers = true; },
      [](M& m) { m.mappings[0].has_inline_frames = true; },
      [](M& m) { m.functions[0].name = 5; },
      [](M& m) { m.functions[0].system_name = 5; },
      [](M& m) { m.functions[0].file = 5; },
      [](M& m) { m.functions[0].start_line = 2; },
      [](M& m) { m.lines[1].line = 6; },
      [](M& m) { m.lines[1].column = 2; },
      [](M& m) { m.locations[0].address = 0x1011; },
      [](M& m) { m.locations[0].mapping = pprof::kNone; },
      [](M& m) { m.locations[0].folded = true; },
      [](M& m) { m.locations[0].lines.size = 0; },
      [](M& m) { std::swap(m.stacks[0], m.stacks[1]); },
      [](M& m) { m.samples[0].stack.size = 0; },
      [](M& m) { m.samples[0].labels.size = 0; },
      [](M& m) { m.labels[0].key = 5; },
      [](M& m) { m.labels[0].text = 5; },
      [](M& m) { m.labels[0].number = 65; },
      [](M& m) { m.labels[0].unit = 5; },
  };
  std::vector<M> messages = {one_sample()};
  for (const Change& change : changes) messages.insert(messages.end(), 2, changed(change));
  expect_same_as_plain_sum(messages, 1 + changes.size());
}

TEST(PprofSum, NeitherLoadAddressNorColumnsKeepSamplesApart) {
  const auto moved = [](pprof::Message& m) {
    for (uint64_t* address :
         {&m.mappings[0].start, &m.mappings[0].limit, &m.locations[0].address, &m.locations[1].address}) {
      *address += 0x70000;
    }
  };
  const auto two_columns = [](pprof::Message& m) {
    m.sample_types = {{5, 2}, {1, 2}};
    m.values = {1, 2};
    m.samples[0].values.size = 2;
  };
  expect_same_as_plain_sum(
      {one_sample(), changed(moved), changed(two_columns), changed([](auto& m) { m.sample_types[0].unit = 6; })}, 1);
}

TEST(PprofSum, RefusesUnitsThatDoNotConvert) {
  pprof::Sum sum;
  must(sum.add(pprof::DigestedMessage(one_sample())));
  const pprof::DigestedMessage other(changed([](auto& m) { m.sample_types[0].unit = 5; }));
  EXPECT_TRUE(fails_with(sum.add(other), "do not add up"));
}

TEST(PprofSum, RandomProfilesAddUp) {
  std::mt19937 random(3);
  pprof::Sum sum;
  testing::Stacks expected;
  for (int file = 0; file < 40; ++file) {
    const testing::Stacks stacks = testing::random_stacks(random, 100);
    for (const auto& [stack, value] : stacks) expected[stack] += value;
    const std::string bytes = write_pprof(testing::profile_of(stacks));
    must(sum.add(pprof::DigestedMessage(must(pprof::parse(bytes)))));
  }
  std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });
  EXPECT_EQ(testing::stacks_of(std::move(sum).finish()), expected);
}

// Only the general reader knows field 99, so one at the start of each record keeps the quick reader from all of them.
std::string oddly_encoded(std::string_view bytes) {
  ProtoDamage damage(bytes);
  ProtoWriter unknown;
  unknown.number(99, 1);
  const std::string prefix = unknown.take();
  ProtoWriter out;
  for (ProtoReader field(bytes, damage); field.next();) {
    const auto number = static_cast<uint32_t>(field.field());
    out.bytes(number, (number == 6 ? "" : prefix) + std::string(field.bytes()));
  }
  return out.take();
}

TEST(PprofParse, UsualAndOddEncodingsAgreeOnNumbersOfEveryLength) {
  pprof::Message m = one_sample();
  m.stacks.resize(1000, 1);
  m.samples[0].stack.size = m.stacks.size();
  for (int bits = 0; bits < 64; ++bits) {
    const auto number = static_cast<int64_t>(uint64_t{1} << bits);
    m.values[0] = m.labels[0].number = m.lines[0].line = m.functions[0].start_line = number;
    m.locations[0].address = number - uint64_t{1};
    const std::string bytes = pprof::serialize(m);
    EXPECT_EQ(pprof::serialize(must(pprof::parse(bytes))), bytes);
    const std::string odd = oddly_encoded(bytes);
    EXPECT_EQ(pprof::serialize(must(pprof::parse(odd))), bytes);
  }
}

TEST(PprofParse, RefusesPackedNumbersThatAreCutOffOrTooLong) {
  const auto with_values = [](const std::string& packed) {
    ProtoWriter out;
    out.message(2, [&] { out.bytes(2, packed); });
    return out.take() + pprof::serialize(one_sample());
  };
  EXPECT_TRUE(pprof::parse(with_values(std::string(9, '\xFF') + '\1')));
  EXPECT_TRUE(fails_with(pprof::parse(with_values(std::string(10, '\xFF') + '\1')), "cut off or too long"));
  EXPECT_TRUE(fails_with(pprof::parse(with_values("\x01\x80")), "cut off or too long"));
}

TEST(PprofParse, ReadsBackLocationIdsOfEveryLength) {
  pprof::Message m = one_sample();
  m.locations.resize(20'000);
  m.stacks = {0, 126, 127, 16'382, 16'383, 19'999, 1};
  m.samples[0].stack.size = m.stacks.size();
  EXPECT_EQ(must(pprof::parse(pprof::serialize(m))).stacks, m.stacks);
}

}  // namespace
}  // namespace ingle
