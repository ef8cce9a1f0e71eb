#include "query/leaks.h"

#include <gtest/gtest.h>

#include "base/testing/results.h"
#include "compare/testing/leak_trials.h"
#include "query/testing/stored_heaps.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::kEpoch;
using testing::must;
using testing::PlantedLeak;

LeakReport search_fleet(const testing::LeakTrial& trial) {
  const testing::FleetSchedule schedule(trial.plan);
  testing::FleetHeap heap(schedule, trial.leak, trial.restart_every);
  testing::TestStore store;
  store.clock.set(trial.plan.start + trial.plan.length);
  must(testing::upload_heaps(*store, schedule, heap));
  return must(with_query(*store, {.from = trial.plan.start}, {}, find_leaks));
}

TEST(StoredLeaks, AreFoundInAGeneratedFleetInEachForm) {
  testing::LeakTrial trial{{.seed = 3, .length = 12 * kHour, .nodes = 3, .every = 15 * kMinute, .deploys = 1}};
  EXPECT_TRUE(search_fleet(trial).leaks.empty());
  for (int form = 0; form < PlantedLeak::kFormCount; ++form) {
    trial.leak = {.form = static_cast<PlantedLeak::Form>(form), .from_version = 1};
    const LeakReport report = search_fleet(trial);
    ASSERT_EQ(report.leaks.size(), 1) << form;
    EXPECT_TRUE(testing::is_planted(report.leaks[0]));
    EXPECT_EQ(report.leaks[0].place.line, 42);
    EXPECT_EQ(report.leaks[0].first_version, "v2");
    EXPECT_EQ(report.types.size(), 2);
  }
}

class StoredLeakSearch : public ::testing::Test {
 protected:
  StoredLeakSearch() {
    store_.clock.set(kEpoch + 4 * kHour);
    std::vector<Upload> uploads;
    for (int step = 0; step < 24; ++step) {
      for (const std::string service : {"shop", "bank"}) {
        const testing::Stacks stacks = {
            {"main.work", 100}, {"main.wait route=a", service == "shop" ? 3 * step : 5}, {"main.wait route=b", 9}};
        Upload upload = testing::upload_of({{"main.work", 1}}, 600 * step);
        upload.series.labels["service_name"] = service;
        uploads.push_back(upload);
        upload.series.name = "goroutine";
        upload.profile = testing::profile_of(stacks, {"goroutine", "count", Kind::kGauge});
        uploads.push_back(upload);
      }
    }
    for (const Result<Receipt>& receipt : store_->add_all(uploads)) must(receipt);
  }

  Result<LeakReport> search(std::string_view source, const std::string& type = "") {
    Selection selection{.from = kEpoch, .type = type};
    must(selection.set_source(source));
    return with_query(*store_, selection, {}, find_leaks);
  }

  testing::TestStore store_;
};

TEST_F(StoredLeakSearch, KeepsServicesApart) {
  const LeakReport report = must(search("{}"));
  ASSERT_EQ(report.leaks.size(), 1);
  EXPECT_EQ(report.leaks[0].service, "shop");
  EXPECT_NEAR(report.leaks[0].growth_per_hour, 18, 1e-3);
  EXPECT_EQ(report.leaks[0].evidence.query, R"({node="n1",service_name="shop"})");
  EXPECT_EQ(report.profiles, 48);
}

TEST_F(StoredLeakSearch, HeedsLabelsOfSamples) {
  EXPECT_EQ(must(search(R"({route="a"})")).leaks.size(), 1);
  EXPECT_EQ(must(search(R"({route="b"})")).leaks.size(), 0);
}

TEST_F(StoredLeakSearch, RefusesACounterAndWarnsOfAMissingType) {
  EXPECT_EQ(search("{}", "cpu").error().fault, Fault::kUsage);
  const LeakReport report = must(search("{}", "inuse_space"));
  EXPECT_FALSE(report.history.enough);
  EXPECT_EQ(report.warnings.size(), 1);
}

}  // namespace
}  // namespace ingle
