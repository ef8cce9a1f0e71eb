// From uploads to ranked findings, with the real searches.
#include "base/testing/results.h"
#include "jobs/findings/watcher.h"
#include "query/testing/stored_fleet.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::FleetService;
using testing::must;

const SearchKey kChanges{{std::string(kDefaultTenant), "shop"}, FindingKind::kChange};

TEST(ExamineTest, AStepComesInCoresWithItsDeploy) {
  const testing::FleetSchedule schedule({.length = 2 * kDay, .nodes = 6, .every = kHour, .deploys = 1});
  FleetService service(schedule);
  service.plant({std::string(FleetService::kLeaf), 2, 0});
  const TimeRange range{schedule.plan().start, schedule.plan().start + schedule.plan().length};
  testing::TestStore store;
  store.clock.set(range.to);
  must(testing::upload_fleet(*store, schedule, service));

  const Examination outcome = must(examine(*store, kChanges, range, {}));
  EXPECT_EQ(outcome.history.message, "");
  ASSERT_FALSE(outcome.findings.empty());
  const FindingRow& first = outcome.findings[0];
  EXPECT_EQ(first.function, FleetService::kLeaf);
  EXPECT_EQ(first.version, "v2");
  EXPECT_EQ(first.unit, "cores");
  EXPECT_NEAR(first.size, 0.3, 0.2);  // A twentieth of about six cores.
  EXPECT_NEAR(first.share, 0.05, 0.025);

  EXPECT_TRUE(must(examine(*store, {{"blue", "shop"}, FindingKind::kChange}, range, {})).findings.empty());
  EXPECT_TRUE(must(examine(*store, {kChanges.service, FindingKind::kLeak}, range, {})).findings.empty());
  const HistoryVerdict young = must(examine(*store, kChanges, {range.to - 2 * kHour, range.to}, {})).history;
  EXPECT_LT(young.have, young.need);
  EXPECT_NE(young.message, "");
}

}  // namespace
}  // namespace ingle
