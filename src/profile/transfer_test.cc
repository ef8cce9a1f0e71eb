#include "profile/transfer.h"

#include "base/testing/results.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::must;

TEST(Transfer, KeepsFractionsKindsAndTheSummary) {
  std::mt19937 random(2);
  const testing::Stacks stacks = testing::random_stacks(random, 50);
  Profile profile = testing::profile_of(stacks);
  profile.columns.push_back({{"held", "count", Kind::kGauge}, std::vector<double>(profile.samples.size(), 0.125), 7});
  profile.warnings = {"mind"};
  const Summary summary{.total = 0.5, .profiles = 3, .coverage = Coverage{{1, kHour}, 2, 9.5, 4.5, {{5, 6}}}};

  const Transfer read = must(read_transfer(write_transfer(profile, &summary, type_totals(profile)), {}));
  EXPECT_EQ(testing::stacks_of(read.profile), stacks);
  EXPECT_EQ(read.profile.columns.at(1).type, profile.columns[1].type);
  EXPECT_EQ(read.profile.columns[1].values, profile.columns[1].values);
  EXPECT_EQ(read.profile.warnings, profile.warnings);
  EXPECT_EQ(read.summary->coverage->rate, 4.5);
  EXPECT_EQ(read.summary->coverage->gaps, summary.coverage->gaps);
  EXPECT_EQ(read.types.size(), 2U);
}

TEST(Transfer, DamageIsRefusedOrStaysInsideTheProfile) {
  std::mt19937 random(3);
  const std::string good = write_transfer(testing::profile_of(testing::random_stacks(random, 30)));
  EXPECT_TRUE(testing::fails_with(read_transfer(good, {.max_profile_frames = 10}), "max_profile_frames"));
  for (size_t round = 0; round < 10 * good.size(); ++round) {
    EXPECT_FALSE(read_transfer(good.substr(0, round % good.size()), {}));
    std::string changed = good;
    changed[round % good.size()] = static_cast<char>(random());
    const Result<Transfer> read = read_transfer(changed, {});
    for (size_t row = 0; read && row < read->profile.samples.size(); ++row) {
      EXPECT_LT(at(read->profile.samples[row].node), read->profile.tree.size().nodes);
      EXPECT_LT(at(read->profile.samples[row].labels), read->profile.label_sets.size());
    }
  }
}

}  // namespace
}  // namespace ingle
