// When two samples are the same, and what a delta carries over.
#include <algorithm>
#include <bit>
#include <functional>

#include "delta/testing/stream_fixture.h"

namespace ingle::testing {
namespace {

INGLE_STREAM_SUITE(DeltaIdentity);

MadeProfile detailed() {
  const MadeLine inner = {{"inner", "_inner", "a.go", 3}, 10, 2};
  const MadeLine outer = {{"outer", "_outer", "b.go", 30}, 40, 1};
  MadeProfile profile = totals_among_others({});
  profile.mappings = {{.build_id = "main"}, {.file = "libc.so", .build_id = "libc"}, {.file = "plugin.so"}};
  profile.samples.insert(profile.samples.begin(), {.stack = {{{inner, outer}, 2, 0x400100}, {{}, 3, 0x400200}},
                                                   .values = {10},
                                                   .labels = {{"tag", "x"}, {"tag", "y"}, {"bytes", "", 64, "bytes"}}});
  return profile;
}

using Change = std::function<void(MadeProfile&, MadeSample&)>;

// The delta of the first sample of detailed() when it grows from 10 to 11 and is changed: 1 if it is still the same
// sample, and 11 if not.
int64_t growth_after(const Change& change, delta::Path path) {
  delta::Stream stream({.path = path});
  delta::Scratch scratch;
  MadeProfile profile = detailed();
  must(stream.next(encode(profile), scratch));
  profile.samples[0].values = {11};
  change(profile, profile.samples[0]);
  const pprof::Message message = must(pprof::parse(must(stream.next(encode(profile), scratch)).profile));
  return message.samples.size() == 1 ? message.values[0] : -1;
}

TEST_P(DeltaIdentity, EveryPartOfALocationOrLabelCounts) {
  const std::vector<Change> changes = {
      [](auto&, auto& s) { s.stack[0].address += 1; },
      [](auto&, auto& s) { s.stack[0].folded = true; },
      [](auto&, auto& s) { s.stack[0].mapping = 0; },
      [](auto&, auto& s) { s.stack[0].mapping = 3; },
      [](auto&, auto& s) { s.stack[0].lines.pop_back(); },
      [](auto&, auto& s) { std::swap(s.stack[0].lines[0], s.stack[0].lines[1]); },
      [](auto&, auto& s) { s.stack[0].lines[1].line += 1; },
      [](auto&, auto& s) { s.stack[0].lines[1].column += 1; },
      [](auto&, auto& s) { s.stack[0].lines[0].function.name += "2"; },
      [](auto&, auto& s) { s.stack[0].lines[0].function.system_name += "2"; },
      [](auto&, auto& s) { s.stack[0].lines[0].function.file += "2"; },
      [](auto&, auto& s) { s.stack[0].lines[0].function.start_line += 1; },
      [](auto& p, auto&) { p.mappings[1].build_id += "2"; },
      [](auto& p, auto&) { p.mappings[2].file += "2"; },
      [](auto& p, auto&) { p.mappings[1].offset += 1; },
      [](auto& p, auto&) { p.mappings[1].limit += 1; },
      [](auto&, auto& s) { s.labels[0].key += "2"; },
      [](auto&, auto& s) { s.labels[0].text += "2"; },
      [](auto&, auto& s) { s.labels[2].number += 1; },
      [](auto&, auto& s) { s.labels[2].unit = ""; },
      [](auto&, auto& s) { s.labels.resize(5, s.labels[0]); },
      [](auto&, auto& s) { std::swap(s.labels[0].key, s.labels[0].text); },
  };
  for (size_t i = 0; i < changes.size(); ++i) EXPECT_EQ(growth_after(changes[i], GetParam()), 11) << "change " << i;
}

TEST_P(DeltaIdentity, PlacementAndLabelOrderDoNotCount) {
  const std::vector<Change> changes = {
      [](auto& p, auto& s) {
        for (uint64_t* address : {&p.mappings[1].start, &p.mappings[1].limit, &s.stack[0].address}) *address += 1 << 30;
      },
      [](auto& p, auto&) { p.mappings[1].file = "renamed, but with the same build id"; },
      [](auto& p, auto&) { p.mappings[1].limit -= 100; },
      [](auto&, auto& s) { std::swap(s.labels[0], s.labels[2]); },
      [](auto&, auto& s) { std::swap(s.labels[0], s.labels[1]); },
      [](auto&, auto& s) { s.labels.push_back({"only a key"}); },
      [](auto&, auto& s) { s.labels[0].number = 5; },
  };
  for (size_t i = 0; i < changes.size(); ++i) EXPECT_EQ(growth_after(changes[i], GetParam()), 1) << "change " << i;
}

TEST_P(DeltaIdentity, FrameOrderAndRepeatsCountAndAStackMayBeEmpty) {
  next(totals({{"a b", 5}, {"b a", 100}, {"a", 20}, {"a a", 30}, {"", 40}}));
  EXPECT_EQ(next(totals({{"a b", 6}, {"b a", 102}, {"a", 23}, {"a a", 34}, {"", 45}})),
            (Samples{{"a b", {1}}, {"b a", {2}}, {"a", {3}}, {"a a", {4}}, {"", {5}}}));
}

// Stacks that defeat simple sums and polynomial hashes.
TEST_P(DeltaIdentity, KeepsStructuredStacksApart) {
  const std::vector<MadeLocation> frames = stack("a b");
  MadeProfile profile;
  const auto add = [&](size_t depth, const std::function<bool(size_t)>& is_b) {
    MadeSample& sample = profile.samples.emplace_back(MadeSample{.values = {1}});
    for (size_t i = 0; i < depth; ++i) sample.stack.push_back(frames[is_b(i) ? 1 : 0]);
  };
  for (size_t depth = 0; depth < 130; ++depth) add(depth, [](size_t) { return false; });
  for (size_t at = 0; at < 130; ++at) add(130, [&](size_t i) { return i == at; });
  for (size_t bits = 1; bits < 512; ++bits) add(9, [&](size_t i) { return (bits >> i & 1) != 0; });
  for (size_t bits = 1; bits < 32; ++bits) add(160, [&](size_t i) { return (bits >> (i / 32) & 1) != 0; });
  for (const int parity : {0, 1}) add(8192, [&](size_t i) { return std::popcount(i) % 2 == parity; });
  next(totals({}));
  EXPECT_EQ(next(profile).size(), profile.samples.size());
}

TEST_P(DeltaIdentity, TheEncodingDoesNotCount) {
  const std::vector<Encoding> encodings = {{.numbering = Numbering::kShuffled},
                                           {.numbering = Numbering::kWithGaps},
                                           {.numbering = Numbering::kWide},
                                           {.unused_locations = 126},
                                           {.unused_locations = 16382},
                                           {.shuffle_fields = true},
                                           {.vary_packing = true},
                                           {.repeat_content = true},
                                           {.add_oddities = true}};
  int64_t total = 0;
  next(totals_among_others({}));
  for (const Encoding& encoding : encodings) {
    total += 2;
    EXPECT_EQ(next(totals_among_others({{"a b c d a b", total}}), encoding), (Samples{{"a b c d a b", {2}}}));
  }
}

TEST_P(DeltaIdentity, WritesOnlyWhatItsSamplesUse) {
  MadeProfile profile = {.samples = {{stack("idle shared"), {1}, {{"idle key", "idle text"}}},
                                     {stack("busy shared"), {1}, {{"key", "text"}, {"size", "", 8, "unit"}}}},
                         .mappings = {{.file = "binary"}}};
  next(profile);
  profile.samples[1].values = {2};
  next(profile, {.unused_locations = 3});
  EXPECT_EQ(written.locations.size(), 2);
  EXPECT_EQ(written.functions.size(), 2);
  EXPECT_EQ(written.mappings.size(), 1);
  std::erase(written.strings, "");
  std::sort(written.strings.begin(), written.strings.end());
  EXPECT_EQ(written.strings, (std::vector<std::string_view>{"binary", "busy", "contentions", "count", "delay", "key",
                                                            "nanoseconds", "shared", "size", "text", "unit"}));
}

TEST_P(DeltaIdentity, CarriesOverTheDescriptionOfTheProfile) {
  const MadeProfile profile = {.period = 77,
                               .period_type = {"space", "bytes"},
                               .comments = {"one", "two", "three"},
                               .default_sample_type = "delay",
                               .drop_frames = "drop",
                               .keep_frames = "keep",
                               .doc_url = "doc"};
  next(profile);
  next(profile);
  std::string texts;
  written.comments.insert(written.comments.end(),
                          {written.period_type.type, written.period_type.unit, written.default_sample_type,
                           written.drop_frames, written.keep_frames, written.doc_url});
  for (const pprof::Index index : written.comments) texts.append(written.strings[index]).append(" ");
  EXPECT_EQ(texts, "one two three space bytes delay drop keep doc ");
  EXPECT_EQ(written.period, 77);
}

}  // namespace
}  // namespace ingle::testing
