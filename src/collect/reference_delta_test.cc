// The property tests hold the reference to the fast delta, and so to its unit tests. They rely on the comparison.
#include "collect/reference_delta.h"

#include <gtest/gtest.h>

#include <functional>

#include "base/testing/results.h"
#include "delta/testing/made_profile.h"

namespace ingle::testing {
namespace {

MadeProfile example() {
  return {.samples = {{stack("a b"), {3}, {{"key", "text"}}}, {stack("b"), {4}}}, .mappings = {{}}, .time = 10};
}

TEST(ReferenceDelta, SubtractsThePreviousProfile) {
  ReferenceDelta reference;
  MadeProfile profile = example();
  EXPECT_EQ(must(reference.next(encode(profile))).outcome, delta::Outcome::kBaseline);
  profile.samples[1].values = {9};
  profile.time = 25;
  const MadeProfile expected = {.samples = {{stack("b"), {5}}}, .mappings = {{}}, .time = 25, .duration = 15};
  EXPECT_TRUE(check_same_content(must(reference.next(encode(profile))).profile, encode(expected)));
}

TEST(SameContent, IgnoresIdsOrderAndEncoding) {
  MadeProfile reordered = example();
  std::swap(reordered.samples[0], reordered.samples[1]);
  const Encoding other = {
      .numbering = Numbering::kWide, .unused_locations = 2, .shuffle_fields = true, .vary_packing = true};
  EXPECT_TRUE(check_same_content(encode(example()), encode(reordered, other)));
}

TEST(SameContent, SaysWhatDiffers) {
  const std::vector<std::pair<std::string, std::function<void(MadeProfile&)>>> changes = {
      {"samples: 1 of", [](auto& p) { p.samples[0].values = {2}; }},
      {"samples: 1 of", [](auto& p) { p.samples[0].stack[0].address = 1; }},
      {"samples: 1 of", [](auto& p) { p.samples[0].labels.clear(); }},
      {"samples: 1 of", [](auto& p) { p.samples.pop_back(); }},
      {"samples",
       [](auto& p) {
         p.samples.push_back({stack("c"), {1}});
       }},
      {"sample types or period", [](auto& p) { p.types[0].unit = "x"; }},
      {"sample types or period", [](auto& p) { p.period = 9; }},
      {"time: 10 and 11", [](auto& p) { p.time = 11; }},
      {"duration", [](auto& p) { p.duration = 1; }},
      {"mappings", [](auto& p) { p.mappings[0].file = "x"; }},
      {"comments", [](auto& p) { p.comments = {"x"}; }},
      {"default sample type", [](auto& p) { p.default_sample_type = "x"; }},
      {"frames to drop", [](auto& p) { p.drop_frames = "x"; }},
      {"frames to keep", [](auto& p) { p.keep_frames = "x"; }},
      {"documentation address", [](auto& p) { p.doc_url = "x"; }},
  };
  for (const auto& [part, change] : changes) {
    MadeProfile changed = example();
    change(changed);
    EXPECT_TRUE(fails_with(check_same_content(encode(example()), encode(changed)), "different " + part));
  }
  EXPECT_TRUE(fails_with(check_same_content(encode(example()), "\x12"), "the second profile: at byte 0"));
}

}  // namespace
}  // namespace ingle::testing
