// The search itself is a stand-in here. examine_test.cc has the real one.
#include "jobs/findings/watcher.h"

#include <ctime>
#include <future>

#include "base/testing/results.h"
#include "jobs/upkeep.h"
#include "sql/testing/postgres.h"
#include "store/sqlite/backup.h"
#include "store/sqlite/folder.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::kEpoch;
using testing::must;

constexpr Nanos kStart = kEpoch + 10 * kMinute;
constexpr int kYesterday = -86400;

FindingRow step(const std::string& function, Nanos time, double cores) {
  return {.type = "cpu", .unit = "cores", .function = function, .time = time, .size = cores, .details = "{}"};
}

void burn_cpu(Nanos length) {
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * kSecond + time.tv_nsec;
  };
  for (const Nanos end = used() + length; used() < end;) {
  }
}

class WatcherTest : public ::testing::Test {
 protected:
  WatcherTest() {
    store.clock.set(kStart);
    store.reopen();
    restart();
  }

  void restart() { watcher = another_node(); }

  std::unique_ptr<Watcher> another_node() {
    auto database =
        store.postgres() != nullptr ? store.postgres()->open() : sqlite::head_database(store.folder().path());
    const auto examiner = [this](Store&, const SearchKey& key, TimeRange range, const Deadline& deadline) {
      if (key.kind == FindingKind::kLeak) return Result<Examination>();
      searched.push_back(key.service.tenant + "/" + key.service.name);
      return search ? search(range, deadline) : Examination{steps};
    };
    return std::make_unique<Watcher>(*store, must(open_finding_table(database)), metrics, examiner);
  }

  void send(int second, const std::string& service = "shop", const std::string& tenant = "anonymous") {
    Upload upload = testing::upload_of({{"main;work", 10}}, second);
    upload.series.tenant = tenant;
    for (auto& [name, value] : upload.series.labels) {
      if (name == kServiceLabel) value = service;
    }
    must(store->add(upload));
  }
  void send_live() { send(static_cast<int>((store->now() - kEpoch) / kSecond) - 10); }

  // Runs a round each second, and returns how many searches for changes they made.
  size_t pass(int seconds) {
    searched.clear();
    for (int i = 0; i < seconds; ++i) {
      store.clock.set(store->now() + kSecond);
      must(watcher->run_round());
    }
    return searched.size();
  }

  // Makes the next search find `steps`.
  std::vector<FindingRow> search_again() {
    send(kYesterday + ++sent_);
    EXPECT_EQ(pass(4), 1);
    return must(watcher->ranked("anonymous"));
  }

  testing::TestStore store;
  Metrics metrics;
  std::vector<FindingRow> steps;
  std::function<Result<Examination>(TimeRange, Deadline)> search;
  std::vector<std::string> searched;
  std::unique_ptr<Watcher> watcher;

 private:
  int sent_ = 0;
};

TEST_F(WatcherTest, SearchesEveryTenantAndThenOnlyWhatHasNewData) {
  send(kYesterday, "shop");
  send(kYesterday, "till");
  send(kYesterday, "shop", "blue");
  pass(3);
  EXPECT_EQ(searched, (std::vector<std::string>{"anonymous/shop", "anonymous/till", "blue/shop"}));

  must(Upkeep(*store, metrics).run_round(true));
  restart();
  store.clock.set(kStart + 2 * kHour);
  EXPECT_EQ(pass(70), 0);

  send(kYesterday + 10, "till");
  pass(3);
  EXPECT_EQ(searched, std::vector<std::string>{"anonymous/till"});
}

TEST_F(WatcherTest, WaitsForABackFillToPauseAlthoughLiveProfilesGoOn) {
  for (int i = 0; i < 20; ++i) {
    send(kYesterday + i);
    ASSERT_EQ(pass(1), 0);
  }
  size_t searches = 0;
  for (int i = 0; i < 20; ++i) {
    send_live();
    searches += pass(1);
    EXPECT_EQ(searches, i == 0 ? 0 : 1);
  }
  EXPECT_EQ(pass(15), 1);
}

TEST_F(WatcherTest, ABackFillThatNeverPausesIsSearchedOnceAnInterval) {
  watcher->configure({.interval = 20 * kSecond});
  size_t searches = 0;
  for (int i = 0; i < 65; ++i) {
    send(kYesterday + i);
    searches += pass(1);
  }
  EXPECT_EQ(searches, 3);
}

TEST_F(WatcherTest, ADearSearchWaitsForALongerPause) {
  search = [](TimeRange, const Deadline&) { return burn_cpu(200 * kMillisecond), Examination(); };
  search_again();
  search = {};
  send(kYesterday + 100);
  EXPECT_EQ(pass(10), 0);
  EXPECT_EQ(pass(60), 1);
}

TEST(CpuAllowanceTest, KeepsToItsShareAfterABurst) {
  CpuAllowance allowance;
  Nanos spent = 0;
  for (Nanos now = kEpoch; now < kEpoch + kHour; now += kSecond) {
    if (!allowance.has_any(5, now)) continue;
    allowance.spend(kSecond);
    spent += kSecond;
  }
  EXPECT_EQ(spent, (10 + 180) * kSecond);
}

TEST_F(WatcherTest, ADismissalOutlastsDriftAbsenceAndRestarts) {
  steps = {step("parse", kEpoch - kDay, 2), step("hash", kEpoch - kDay, 1)};
  const std::string id = search_again().at(0).id;
  EXPECT_FALSE(must(watcher->table().dismiss("blue", id, "eve", kStart)));
  EXPECT_TRUE(must(another_node()->table().dismiss("anonymous", id, "ana", kStart)));

  steps = {};
  EXPECT_TRUE(search_again().empty());
  restart();
  steps = {step("parse", kEpoch - kDay + 2 * kHour, 2.5), step("parse", kEpoch - 5 * kHour, 1)};
  std::vector<FindingRow> rows = search_again();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].id, id);
  EXPECT_EQ(rows[0].size, 2.5);
  ASSERT_TRUE(rows[0].dismissal);
  EXPECT_EQ(rows[0].dismissal->by, "ana");
  EXPECT_EQ(rows[0].dismissal->size, 2);
  EXPECT_FALSE(rows[1].dismissal);
  EXPECT_EQ(watcher->metrics_text().find(id), std::string::npos);
  EXPECT_NE(watcher->metrics_text().find(rows[1].id), std::string::npos);

  EXPECT_TRUE(must(watcher->table().bring_back("anonymous", id)));
  EXPECT_FALSE(search_again().at(0).dismissal);
}

TEST_F(WatcherTest, ADismissalDuringASearchIsKept) {
  steps = {step("parse", kEpoch - kDay, 2)};
  const std::string id = search_again().at(0).id;
  search = [&](TimeRange, const Deadline&) {
    must(watcher->table().dismiss("anonymous", id, "", kStart));
    return Examination{steps};
  };
  EXPECT_TRUE(search_again().at(0).dismissal);
}

TEST_F(WatcherTest, ABackupHoldsDismissals) {
  if (store.postgres() != nullptr) GTEST_SKIP() << "backups are of a folder";
  steps = {step("parse", kEpoch - kDay, 2)};
  must(watcher->table().dismiss("anonymous", search_again().at(0).id, "ana", kStart));
  const testing::TemporaryFolder backup;
  must(copy_folder(store.folder().path(), backup.path(), {}));
  EXPECT_TRUE(must(must(open_finding_table(sqlite::head_database(backup.path())))->findings({})).at(0).dismissal);
}

TEST_F(WatcherTest, FindingsGoWithTheWindowAndWithTheirService) {
  steps = {step("parse", kEpoch - kDay, 2)};
  search_again();
  store.clock.set(kEpoch + 14 * kDay);
  EXPECT_TRUE(must(watcher->ranked({})).empty());

  store.clock.set(kEpoch + 40 * kDay);
  for (Upkeep upkeep(*store, metrics); must(upkeep.run_round(true));) {
  }
  pass(1);
  EXPECT_TRUE(must(watcher->table().findings({})).empty());
  EXPECT_TRUE(must(watcher->table().searches({})).empty());
}

TEST_F(WatcherTest, GivesItsMemoryToQueriesAndTriesAgain) {
  steps = {step("parse", kEpoch - kDay, 2)};
  search_again();
  MemoryPool& pool = store->query_memory();
  search = [&](TimeRange, Deadline deadline) -> Result<Examination> {
    MemoryLoan own(pool);
    INGLE_TRY(own.grow_to(pool.capacity));
    MemoryLoan of_query(pool);
    EXPECT_TRUE(std::async(std::launch::async, [&] { return of_query.grow_to(pool.capacity); }).get());
    INGLE_TRY(deadline.check());
    return Examination();
  };
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(search_again().size(), 1);
  const std::string log = ::testing::internal::GetCapturedStderr();
  EXPECT_NE(log.find("the search for changes in shop of tenant anonymous failed: queries needed"), log.npos) << log;
  EXPECT_EQ(pool.lent, 0);
  const auto errors = [&] {
    std::string all;
    for (const SearchRow& row : must(watcher->table().searches("anonymous"))) all += row.error;
    return all;
  };
  EXPECT_EQ(errors(), "queries needed the memory that the search had (storage.memory)");

  search = {};
  EXPECT_EQ(pass(20), 0);
  EXPECT_EQ(pass(60), 1);
  EXPECT_EQ(errors(), "");
}

TEST_F(WatcherTest, SearchesTheLaterPartOfWhatDoesNotFit) {
  TimeRange fitted;
  search = [&](TimeRange range, const Deadline&) -> Result<Examination> {
    MemoryLoan loan(store->query_memory());
    INGLE_TRY(loan.grow_to(store->query_memory().capacity / 4 * static_cast<uint64_t>(range.length() / kDay)));
    fitted = range;
    return Examination();
  };
  send(kYesterday);
  pass(3);
  EXPECT_EQ(fitted, (TimeRange{store->now() - 7 * kDay / 2, store->now()}));
}

TEST_F(WatcherTest, SwitchedOffItNeitherSearchesNorShows) {
  steps = {step("parse", kEpoch - kDay, 2)};
  search_again();
  watcher->configure({.enabled = false});
  send(kYesterday + 100);
  EXPECT_EQ(pass(5), 0);
  EXPECT_TRUE(must(watcher->ranked({})).empty());
  EXPECT_EQ(watcher->metrics_text(), "");
  watcher->configure({});
  EXPECT_EQ(pass(5), 1);
}

}  // namespace
}  // namespace ingle
