#include "jobs/findings/listing.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "base/text.h"
#include "jobs/findings/carry_over.h"

namespace ingle {
namespace {

FindingRow change(const std::string& function, Nanos time, double size, const std::string& version = "") {
  return {.search = {{"anonymous", "shop"}, FindingKind::kChange},
          .type = "cpu",
          .unit = "cores",
          .function = function,
          .version = version,
          .time = time,
          .size = size};
}

FindingRow leak(const std::string& function, double size) {
  FindingRow row = change(function, 0, size);
  row.search.kind = FindingKind::kLeak;
  row.unit = "bytes";
  return row;
}

bool is_same(FindingRow known, FindingRow found) {
  known.id = "known";
  carry_over({&known, 1}, {&found, 1}, 0);
  return found.id == known.id;
}

size_t count_lines(const std::string& text, std::string_view start) {
  const std::vector<std::string_view> lines = split(text, '\n');
  return static_cast<size_t>(
      std::count_if(lines.begin(), lines.end(), [&](std::string_view line) { return line.starts_with(start); }));
}

TEST(CarryOverTest, AChangeIsItsFunctionDirectionAndRoughTime) {
  EXPECT_TRUE(is_same(change("f", 0, 1), change("f", 5 * kHour, 3)));
  EXPECT_FALSE(is_same(change("f", 0, 1), change("f", kDay, 1)));
  EXPECT_FALSE(is_same(change("f", 0, 1), change("f", 0, -1)));
  EXPECT_TRUE(is_same(change("f", 0, 1), change("renamed", kHour, 1.1)));
  EXPECT_FALSE(is_same(change("f", 0, 1), change("g", 0, 2)));
  EXPECT_FALSE(is_same(change("f", 0, 1), change("g", 5 * kHour, 1)));
  EXPECT_TRUE(is_same(change("f", 0, 1, "v2"), change("f", kDay, 1, "v2")));
  EXPECT_FALSE(is_same(change("f", 0, 1, "v2"), change("f", 3 * kHour, 1, "v3")));
}

TEST(CarryOverTest, ADismissedLeakComesBackWhenItIsMuchWorse) {
  FindingRow dismissed = leak("f", 30);
  dismissed.dismissal = Dismissal{.size = 10};
  EXPECT_TRUE(is_same(dismissed, leak("f", 35)));
  EXPECT_FALSE(is_same(dismissed, leak("f", 45)));
  EXPECT_TRUE(is_same(leak("f", 10), leak("f", 45)));
}

TEST(CarryOverTest, IdsAreDistinctAndFollowSmallMovesInAnyOrder) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<FindingRow> known;
    known.reserve(20);
    for (int i = 0; i < 20; ++i) known.push_back(change(random() % 2 == 0 ? "f" : "g", 5 * kHour * i, i + 1));
    std::vector<FindingRow> found = known;
    carry_over({}, known, 1);
    for (FindingRow& row : found) row.time += static_cast<Nanos>(random() % 240) * kMinute - 2 * kHour;
    std::shuffle(found.begin(), found.end(), random);
    carry_over(known, found, 2);
    std::set<std::string> ids;
    for (const FindingRow& row : found) {
      EXPECT_EQ(row.id, known[static_cast<size_t>(row.size) - 1].id) << seed;
      EXPECT_EQ(row.found, 1);
      ids.insert(row.id);
    }
    EXPECT_EQ(ids.size(), found.size());
  }
}

TEST(ListingTest, LeaksComeFirstAndFallsLast) {
  std::vector<FindingRow> rows = {change("fall", 5, -9), change("small", 5, 1), change("bytes", 5, 1e9),
                                  change("large", 5, 2), change("old", -1, 5),  leak("leak", 1)};
  rows[2].unit = "bytes_per_second";
  rank_findings(rows, 0);
  std::string order;
  for (const FindingRow& row : rows) order += row.function + ' ';
  EXPECT_EQ(order, "leak large small bytes fall ");
}

TEST(ListingTest, LabelsAreEscapedAndCutBetweenCharacters) {
  std::vector<FindingRow> rows = {change("a\"b\\c\n\xff", 7 * kSecond, 0.5, "v2"),
                                  leak(std::string(199, 'x') + "éé", 4)};
  rows[0].search.service.tenant = "blue";
  rows[0].id = "1";
  const std::string text = finding_metrics(rows);
  EXPECT_EQ(count_lines(text, R"(ingle_change_size{tenant="blue",service_name="shop",type="cpu",unit="cores",)"
                              R"(function="a\"b\\c\\x0a\\xff",since_version="v2",id="1"} 0.5)"),
            1)
      << text;
  EXPECT_NE(text.find('"' + std::string(199, 'x') + "\"} 4\n"), std::string::npos) << text;
}

TEST(ListingTest, SeriesAreBoundedAndNoServiceCrowdsOutTheOthers) {
  std::vector<FindingRow> rows;
  for (int service = 0; service < 150; ++service) {
    for (int i = 0; i < 10; ++i) {
      FindingRow& row = rows.emplace_back(change(fmt::format("f{}", i), 0, 1));
      row.search.service.name = fmt::format("s{}", service);
      if (i == 0) row.dismissal = Dismissal();
    }
  }
  const std::string text = finding_metrics(rows);
  EXPECT_EQ(count_lines(text, "ingle_change_size{"), 200);
  EXPECT_EQ(count_lines(text, "ingle_change_size{service_name=\"s149\""), 1);
  EXPECT_EQ(count_lines(text, "ingle_findings{kind=\"change\"} 1350"), 1);
  EXPECT_EQ(text.find("\"f0\""), std::string::npos);
  EXPECT_EQ(count_lines(finding_metrics({rows.begin(), rows.begin() + 10}), "ingle_change_size{"), 5);
}

}  // namespace
}  // namespace ingle
