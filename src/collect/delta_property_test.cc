// The fast delta, on each path, against the reference.
#include <gtest/gtest.h>

#include <map>
#include <optional>

#include "base/testing/results.h"
#include "collect/testing/delta_comparison.h"
#include "collect/testing/random_process.h"
#include "formats/pprof_message.h"

namespace ingle::testing {
namespace {

using delta::Outcome;
using delta::Step;

class Comparison {
 public:
  // Expects all to agree. Returns the step, or nothing if they refused the profile.
  std::optional<Step> next(std::string_view bytes, bool restarted = false) {
    const Result<std::optional<Step>> step = comparison_.next(bytes, restarted);
    EXPECT_TRUE(step) << step.error().message;
    return step.value_or(std::nullopt);
  }

 private:
  DeltaComparison comparison_;
};

// What kind of step this was, to check that the generator reaches them all.
std::string kind_of(const std::optional<Step>& step, bool restarted) {
  if (!step) return "refusal";
  if (step->outcome == Outcome::kBaseline) return "baseline";
  if (step->outcome == Outcome::kRestart) return restarted ? "signalled restart" : "noticed restart";
  return step->clamped_values > 0 ? "clamped delta" : "plain delta";
}

TEST(DeltaProperty, FastEqualsReferenceOnGeneratedSequences) {
  // --gtest_shuffle with --gtest_repeat tries other sequences each time, and prints the seed.
  const uint64_t first = GTEST_FLAG_GET(shuffle) ? 1000 * ::testing::UnitTest::GetInstance()->random_seed() : 0;
  std::map<std::string, int> kinds;
  for (uint64_t seed = first; seed < first + 40; ++seed) {
    RandomProcess process(seed);
    Comparison comparison;
    for (int round = 0; round < 10; ++round) {
      const Scrape scrape = process.scrape();
      ++kinds[kind_of(comparison.next(scrape.profile, scrape.restarted), scrape.restarted)];
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", round " << round;
    }
  }
  EXPECT_EQ(kinds.size(), 6) << ::testing::PrintToString(kinds);
}

TEST(DeltaProperty, FastEqualsReferenceAtEveryDepthAndIdSize) {
  const std::vector<MadeLocation> frames = stack("a b c d e");
  MadeProfile profile;
  std::mt19937 random(1);
  for (size_t depth = 0; depth < 100; ++depth) {
    MadeSample& sample = profile.samples.emplace_back(MadeSample{.values = {1}});
    for (size_t i = 0; i < depth; ++i) sample.stack.push_back(frames[random() % frames.size()]);
  }
  profile.samples[50].stack.resize(20000, frames[0]);
  Comparison comparison;
  for (const size_t unused : {0, 125, 200, 16380}) {
    for (MadeSample& sample : profile.samples) sample.values[0] += 1;
    EXPECT_TRUE(comparison.next(encode(profile, {.unused_locations = unused})));
  }
}

MadeProfile small_profile(int64_t total) {
  const MadeLocation inlined = {{{{"f", "", "g", 1}, 200}, {{"g"}, 2}}, 1, 0x400100};
  const MadeLocation bare = {.address = 5};
  return {.types = {{"delay", "nanoseconds"}, {"f", "g"}, {"g", "f"}},
          .samples = {{{inlined, bare, inlined}, {total, 1, 0}, {{"f", "", 8}}}, {{bare}, {300, 0, 0}, {{"f", "g"}}}},
          .mappings = {{.file = "f", .build_id = "g"}},
          .time = total,
          .period_type = {"f", "g"},
          .comments = {"f"}};
}

TEST(DeltaProperty, FastEqualsReferenceOnRandomDamage) {
  std::mt19937 random(1);
  Comparison comparison;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    std::string bytes = encode(small_profile(100), {.seed = seed,
                                                    .numbering = static_cast<Numbering>(seed % 4),
                                                    .shuffle_fields = true,
                                                    .vary_packing = true,
                                                    .add_oddities = seed % 3 == 0});
    for (uint64_t i = 0; i <= seed % 2; ++i) bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    comparison.next(bytes);
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

// Feeds damaged forms of a small profile between good ones.
class DeltaDamageProperty : public ::testing::Test {
 protected:
  DeltaDamageProperty() { comparison_.next(before_); }

  void try_damaged(std::string_view damaged) {
    if (comparison_.next(damaged)) {
      comparison_.next(before_, /*restarted=*/true);
    } else if (++refusals_ % 16 == 1) {
      // Any harm from the refusals so far would show here.
      const std::optional<Step> step = comparison_.next(whole);
      ASSERT_TRUE(step);
      EXPECT_EQ(must(pprof::parse(step->profile)).values, (std::vector<int64_t>{50, 1, 0}));
      comparison_.next(before_, /*restarted=*/true);
    }
  }

  const std::string whole = encode(small_profile(150));

 private:
  const std::string before_ = encode(small_profile(100));
  Comparison comparison_;
  size_t refusals_ = 0;
};

TEST_F(DeltaDamageProperty, EveryPrefix) {
  for (size_t size = 0; size < whole.size(); ++size) {
    try_damaged(whole.substr(0, size));
    ASSERT_FALSE(HasFailure()) << size << " bytes";
  }
}

TEST_F(DeltaDamageProperty, EverySingleByteChange) {
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    for (int byte = 0; byte < 256; ++byte) {
      damaged[at] = static_cast<char>(byte);
      try_damaged(damaged);
      ASSERT_FALSE(HasFailure()) << "byte " << at << " set to " << byte;
    }
  }
}

}  // namespace
}  // namespace ingle::testing
