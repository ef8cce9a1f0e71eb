#include "store/vector.h"

#include <random>

#include "base/testing/results.h"
#include "store/packed_numbers.h"

namespace ingle {
namespace {

using testing::must;

std::string encode(const std::vector<Sample>& samples, const std::vector<Amounts>& columns) {
  return encode_vector(std::vector<std::string>{"", "labels"}, samples, columns);
}

std::vector<Sample> random_samples(std::mt19937& random, uint32_t count) {
  std::vector<Sample> samples;
  for (uint32_t node = 0; samples.size() < count; node += static_cast<uint32_t>(1 + random() % 50))
    samples.push_back({NodeId{node}, static_cast<LabelSetId>(random() % 2)});
  return samples;
}

std::vector<int64_t> random_values(std::mt19937& random, size_t count) {
  std::vector<int64_t> values(count);
  for (int64_t& value : values) value = static_cast<int64_t>(1 + random() % 9);
  return values;
}

TEST(PackedNumbers, ComeBackAtEveryWidth) {
  std::mt19937_64 random(1);
  for (size_t count = 0; count < 300; ++count) {
    std::vector<uint64_t> numbers(count);
    for (uint64_t& number : numbers)
      number = random() % 8 == 0 ? kPackedLimit - 1 : random() % kPackedLimit >> (count + random() % 9) % 56;
    std::string bytes;
    append_packed(bytes, numbers);
    Cursor in(bytes);
    std::vector<uint64_t> read;
    read_packed(in, count, read);
    EXPECT_TRUE(!in.failed() && in.at_end());
    EXPECT_EQ(read, numbers);
  }
}

TEST(Vector, KeepsEveryKindOfColumnExactly) {
  const std::vector<Amounts> columns = {
      std::vector<int64_t>{2, 4, 6},       std::vector<int64_t>{-30, 0, 60},
      std::vector<int64_t>{0, 0, 0},       std::vector<int64_t>{INT64_MAX, INT64_MIN, 1},
      std::vector<double>{0.1, -1e300, 0}, std::vector<Int128>{Int128{7} << 100, -1, 0}};
  const std::string bytes = encode({{NodeId{0}}, {NodeId{3}}, {NodeId{3}, LabelSetId{1}}}, columns);
  VectorReader reader;
  must(reader.open(bytes, 4));
  EXPECT_EQ(reader.groups().at(1).labels, "labels");
  for (size_t i = 0; i < columns.size(); ++i) EXPECT_TRUE(*must(reader.column(i)) == columns[i]) << i;
  EXPECT_FALSE(reader.column(columns.size()));
  EXPECT_FALSE(reader.open(bytes, 3));
}

TEST(Vector, AMultipleOfAnotherColumnCostsOnlyItsFactor) {
  std::mt19937 random(5);
  const std::vector<Sample> samples = random_samples(random, 500);
  const std::vector<int64_t> counts = random_values(random, 500);
  std::vector<int64_t> nanoseconds = counts;
  for (int64_t& value : nanoseconds) value *= 10'000'000;
  EXPECT_EQ(encode(samples, {counts, nanoseconds}).size(), encode(samples, {counts}).size() + 10);
}

TEST(Vector, DamageIsRefusedOrStaysInsideTheTree) {
  std::mt19937 random(6);
  const std::vector<Sample> samples = random_samples(random, 60);
  const uint32_t node_count = at(samples.back().node) + 1;
  const std::string good = encode(samples, {random_values(random, 60)});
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
