#include "base/time.h"

#include <cstdlib>
#include <ctime>

#include "base/testing/results.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

constexpr Nanos kNow = 1'700'000'000 * kSecond;  // 2023-11-14T22:13:20Z

TEST(Duration, ReadsUnitsFractionsAndSums) {
  EXPECT_EQ(must(parse_duration("250ms")), 250 * kMillisecond);
  EXPECT_EQ(must(parse_duration("1.5h")), 90 * kMinute);
  EXPECT_EQ(must(parse_duration("1w1d1m1s")), 8 * kDay + 61 * kSecond);
  EXPECT_EQ(must(parse_duration(format_duration(kDay + 2500 * kMillisecond))), kDay + 2500 * kMillisecond);
  for (const char* bad : {"", "10", "s", "-5s", "5 s", "5sec"})
    EXPECT_TRUE(fails_with(parse_duration(bad), "such as 10s"));
  EXPECT_TRUE(fails_with(parse_duration("9000000000000000000y"), "too long"));
}

TEST(Time, ReadsEachForm) {
  EXPECT_EQ(must(parse_time("now", kNow)), kNow);
  EXPECT_EQ(must(parse_time("now-7d", kNow)), kNow - 7 * kDay);
  EXPECT_EQ(must(parse_time("1700000000.000000001", 0)), kNow + 1);
  EXPECT_EQ(must(parse_time("2023-11-14T22:13:20.5Z", 0)), kNow + 500 * kMillisecond);
  EXPECT_EQ(must(parse_time("2023-11-14T23:43:20+01:30", 0)), kNow);
  EXPECT_EQ(must(parse_time("2023-11-14T23:13:20 01:00", 0)), kNow);
  EXPECT_EQ(must(parse_time("2023-11-14 17:13:20-0500", 0)), kNow);
  EXPECT_EQ(format_time(kNow), "2023-11-14T22:13:20Z");
}

TEST(Time, WithNoZoneIsLocal) {
  setenv("TZ", "TEST-2", 1);
  tzset();
  EXPECT_EQ(must(parse_time("2023-11-15T00:13:20", 0)), kNow);
  EXPECT_EQ(must(parse_time("2023-11-15", 0)), kNow - 13 * kMinute - 20 * kSecond);
  unsetenv("TZ");
}

TEST(Time, RefusesWhatIsNoTime) {
  for (const char* bad : {"", "yesterday", "now7d", "now-", "2023-02-30", "2023-11-14T25:00", "2023-11-14T10:00X"}) {
    EXPECT_TRUE(fails_with(parse_time(bad, kNow), "is not a time")) << bad;
  }
  EXPECT_TRUE(fails_with(parse_time("1700000000000", kNow), "Unix seconds"));
}

}  // namespace
}  // namespace ingle
