#include "collect/feed.h"

#include "base/testing/results.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;
using testing::Stacks;

std::string delays(const Stacks& stacks, Nanos duration = 0) {
  Profile profile = testing::profile_of(stacks, {"delay", "nanoseconds"});
  profile.metadata.duration = duration;
  return write_pprof(profile);
}

Stacks stacks_in(const Feed::Output& output) { return testing::stacks_of(must(read_pprof(output.pprof, {}))); }

auto seconds_of(const Timing& t) { return std::tuple(t.start / kSecond, t.duration / kSecond, t.interval / kSecond); }

TEST(Feed, ADeltaCoversTheTimeSinceTheLastGoodScrape) {
  Metrics metrics;
  DeltaMonitor monitor(DeltaMethod::kFast, "", metrics);
  Feed feed({.nature = Nature::kCumulative, .interval = 10 * kSecond}, monitor);
  Workspace workspace;
  const auto accept = [&](const std::string& body, int second) {
    return feed.accept(body, second * kSecond, {}, workspace);
  };
  EXPECT_TRUE(must(accept(delays({{"a", 100}}), 1000)).pprof.empty());

  const Feed::Output usual = must(accept(delays({{"a", 130}}), 1011));
  EXPECT_EQ(stacks_in(usual), (Stacks{{"a", 30}}));
  EXPECT_EQ(seconds_of(usual.timing), std::tuple(1000, 11, 11));

  EXPECT_TRUE(fails_with(accept(delays({{"a", 150}}).substr(0, 9), 1020), "at byte"));
  EXPECT_TRUE(fails_with(accept("<html>Sign in</html>", 1030), "no pprof profile; it starts with \"<html>"));
  const Feed::Output late = must(accept(delays({{"a", 200}}), 1041));
  EXPECT_EQ(stacks_in(late), (Stacks{{"a", 70}}));
  EXPECT_EQ(seconds_of(late.timing), std::tuple(1011, 30, 10));

  const Feed::Output restarted = must(accept(delays({{"a", 5}}), 900));  // Our clock stepped back, too.
  EXPECT_TRUE(restarted.restarted);
  EXPECT_EQ(stacks_in(restarted), (Stacks{{"a", 5}}));
  EXPECT_EQ(seconds_of(restarted.timing), std::tuple(890, 10, 10));
}

TEST(Feed, ATimedProfileCoversItsOwnLength) {
  Metrics metrics;
  DeltaMonitor monitor(DeltaMethod::kFast, "", metrics);
  Feed feed({.nature = Nature::kTimed, .interval = 10 * kSecond, .duration = 7 * kSecond}, monitor);
  Workspace workspace;
  const auto covered = [&](Nanos claimed) {
    return must(feed.accept(delays({{"a", 1}}, claimed), 0, {}, workspace)).timing.duration;
  };
  EXPECT_EQ(covered(7100 * kMillisecond), 7 * kSecond);
  EXPECT_EQ(covered(0), 7 * kSecond);
  EXPECT_EQ(covered(2 * kSecond), 2 * kSecond);
}

}  // namespace
}  // namespace ingle
