#include "store/vector.h"

#include "base/testing/results.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::must;

Profile with_columns(const std::vector<Values>& columns) {
  Profile profile = testing::profile_of({{"a", 1}, {"a;b", 1}, {"c", 1}});
  profile.columns.clear();
  for (const Values& values : columns) profile.columns.push_back({.values = values});
  return profile;
}

TEST(Vector, KeepsEveryKindOfColumnExactly) {
  const std::vector<Values> columns = {std::vector<int64_t>{2, 4, 6},       std::vector<int64_t>{-30, 0, 60},
                                       std::vector<int64_t>{0, 0, 0},       std::vector<int64_t>{INT64_MAX - 1, -1, 0},
                                       std::vector<double>{0.1, -1e300, 0}, std::vector<int64_t>{7, 14, 21}};
  const std::string bytes = encode_vector(with_columns(columns));
  VectorReader reader;
  must(reader.open(bytes, 4));
  for (size_t i = 0; i < columns.size(); ++i) EXPECT_EQ(*must(reader.column(i)), columns[i]) << i;
  EXPECT_FALSE(reader.column(columns.size()));
  EXPECT_FALSE(reader.open(bytes, 3));
}

TEST(Vector, AMultipleOfAnotherColumnCostsOnlyItsFactor) {
  std::mt19937 random(5);
  Profile profile = testing::profile_of(testing::random_stacks(random, 500));
  const size_t one_column = encode_vector(profile).size();
  profile.columns.push_back(profile.columns[0]);
  for (int64_t& value : std::get<std::vector<int64_t>>(profile.columns[1].values)) value *= 10'000'000;
  EXPECT_EQ(encode_vector(profile).size(), one_column + 6);
}

TEST(Vector, DamageIsRefusedOrStaysInsideTheTree) {
  std::mt19937 random(6);
  const Profile profile = testing::profile_of(testing::random_stacks(random, 60));
  const uint32_t node_count = profile.tree.size().nodes;
  const std::string good = encode_vector(profile);
  VectorReader reader;
  for (size_t i = 0; i < good.size(); ++i) {
    EXPECT_FALSE(reader.open(std::string_view(good).substr(0, i), node_count));
    std::string changed = good;
    changed[i] = static_cast<char>(random());
    if (!reader.open(changed, node_count) || !reader.column(0)) continue;
    for (const NodeId node : reader.nodes()) EXPECT_LT(at(node), node_count);
  }
}

}  // namespace
}  // namespace ingle
