#include "server/ingest/shared_baselines.h"

#include <array>
#include <random>

#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"
#include "sql/testing/postgres.h"

namespace ingle {
namespace {

using testing::must;
using testing::Stacks;
using Change = CumulativeUploads::Change;

Stacks stacks_in(const Change& change) {
  return change.pprof ? testing::stacks_of(must(read_profile(*change.pprof, {}))) : Stacks();
}

TEST(SharedBaselines, NodesInTurnGiveWhatOneServerWould) {
  if (!testing::TestPostgres::is_configured()) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
  const testing::TestPostgres postgres;
  const auto database = postgres.open();
  std::array<SharedBaselines, 2> nodes = {SharedBaselines(*database), SharedBaselines(*database)};
  CumulativeUploads alone;
  const std::string key(5000, 'k');

  std::mt19937 random(11);
  Nanos now = 1'700'000'000 * kSecond;
  Stacks totals;
  std::map<Change::Kind, int> kinds;
  const auto send = [&](Nanos taken) {
    const std::string pprof = write_pprof(testing::profile_of(totals, {"delay", "nanoseconds"}));
    const Change wanted = must(alone.next(key, pprof, taken, now));
    const Change got = must(nodes[random() % 2].next(key, pprof, taken, now));
    EXPECT_EQ(got.kind, wanted.kind);
    EXPECT_EQ(got.since, wanted.since);
    EXPECT_EQ(stacks_in(got), stacks_in(wanted));
    ++kinds[got.kind];
  };
  for (int step = 0; step < 200; ++step) {
    SCOPED_TRACE(step);
    now += step % 70 == 69 ? 2 * kHour : kMinute;
    if (step % 25 == 0) totals = {{"main;big", 1'000'000}, {"main;small", 500}};  // A restart.
    totals["main;big"] += 100'000;
    totals["main;small"] += step % 25 == 5 || step % 25 == 6 || step % 25 == 12 ? -40 : static_cast<int>(random() % 30);
    send(now);
    if (random() % 4 == 0) send(now);
    if (random() % 4 == 0) send(now - kSecond);
  }
  EXPECT_EQ(kinds.size(), 3U);
}

}  // namespace
}  // namespace ingle
