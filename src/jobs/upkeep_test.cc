#include "jobs/upkeep.h"

#include <cmath>

#include "base/files.h"
#include "base/testing/results.h"
#include "jobs/expiry.h"
#include "jobs/pins.h"
#include "query/history.h"
#include "query/merge.h"
#include "store/sqlite/backup.h"
#include "store/sqlite/catalog.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::kEpoch;
using testing::must;
using testing::Stacks;
using testing::upload_of;

class UpkeepTest : public ::testing::Test, public testing::TestStore {
 protected:
  // Each hour of those days has ten profiles from each of two nodes.
  void fill(int first_day, int days, int hours = 3) {
    for (int day = first_day; day < first_day + days; ++day) {
      clock.set(kEpoch + (day + 1) * kDay + kHour);
      std::vector<Upload> uploads;
      uploads.reserve(static_cast<size_t>(hours) * 20);
      for (int i = 0; i < hours * 20; ++i) {
        uploads.push_back(upload_of({{"main;f endpoint=x", 30}, {"main;runtime.gcBgMarkWorker", 10}},
                                    day * 86400 + i / 2 * 360, i % 2 == 0 ? "n1" : "n2"));
      }
      for (const Result<Receipt>& receipt : (*this)->add_all(uploads)) must(receipt);
      settle();
    }
  }

  void settle() {
    Upkeep upkeep(**this, metrics_);
    for (int round = 0; must(upkeep.run_round(true)); ++round) ASSERT_LT(round, 9);
  }

  Selection everything(const std::string& source = "{}") {
    Selection selection{.from = kEpoch};
    must(selection.set_source(source));
    return selection;
  }

  Summary summary(const Selection& selection) {
    return must(with_query(**this, selection, {}, [](Query& query) { return merge(query); })).summary;
  }

  size_t vectors_read(const std::string& selector) {
    Query query = must(Query::begin(**this, everything(selector)));
    size_t count = 0;
    must(query.scan({&query.type(), 1}, {}, [&](const Found&) { return ++count, Status(); }));
    return count;
  }

  uint64_t bytes() {
    PackList list(**this);
    return must(stored_bytes(**this, list));
  }

  std::vector<std::string> packs() { return must(list_files(folder() / "packs")); }

  Soundness check() {
    if (postgres() == nullptr) return must(verify_folder(folder().path()));
    const std::unique_ptr<Store> node = open_node();
    Snapshot snapshot = must(node->read());
    return must(verify(snapshot));
  }

  void flip_a_byte(const std::string& path, size_t from_end) {
    std::string bytes = must(read_file(path, kMiB));
    bytes[bytes.size() - from_end] ^= 1;
    must(write_file(path, bytes));
  }

 private:
  Metrics metrics_;
};

TEST_F(UpkeepTest, ADayIsOneFileAndOneVector) {
  fill(0, 3);
  EXPECT_EQ(packs().size(), 3U);
  for (const char* selector : {"{}", "{node='n1'}", "{endpoint='x'}"})
    EXPECT_EQ(vectors_read(selector), 3U) << selector;
}

TEST_F(UpkeepTest, PodsAreRolledUpByTheirZone) {
  for (int pod = 0; pod < 100; ++pod) {
    Upload upload = upload_of({{"a", 1}}, pod * 600, "pod" + std::to_string(pod));
    upload.series.labels["zone"] = pod % 2 == 0 ? "east" : "west";
    must((*this)->add(upload));
  }
  clock.set(kEpoch + 2 * kDay);
  settle();
  EXPECT_EQ(vectors_read("{zone='east'}"), 1U);
  EXPECT_EQ(summary(everything("{zone='east'}")).coverage->processes, 50U);
}

TEST_F(UpkeepTest, AQueryKeepsItsPacksWhileTheyAreReplaced) {
  fill(0, 1);
  std::optional<Query> before = must(Query::begin(**this, everything()));
  for (int i = 0; i < 30; ++i) must((*this)->add(upload_of({{"late", 1}}, i)));
  Metrics metrics;
  Upkeep upkeep(**this, metrics);
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(must(upkeep.run_round(true)));
  EXPECT_EQ(must(merge(*before)).column().total(), Number(int64_t{2400}));
  before.reset();
  settle();
  EXPECT_EQ(packs().size(), 1U);
  EXPECT_EQ(summary(everything()).total, Number(int64_t{2430}));
}

TEST_F(UpkeepTest, AFailedSwapLosesNothingAndLeavesNoFile) {
  must((*this)->add(upload_of({{"a", 1}}, 0)));
  clock.set(kEpoch + kDay);
  refuse_inserts("packs");
  Metrics metrics;
  EXPECT_TRUE(fails_with(Upkeep(**this, metrics).run_round(true), "the disk is full"));
  EXPECT_TRUE(packs().empty());
  allow_inserts();
  settle();
  EXPECT_EQ(must(testing::stored_stacks(reopen())), (Stacks{{"a", 1}}));
}

TEST_F(UpkeepTest, ExpiryGivesBackPacksAndTreesAndKeepsDailyHistory) {
  fill(0, 3);
  const Topic gc{must(Subject::of_category("gc"))};
  const auto points = [&](const Topic& topic) {
    Query query = must(Query::begin(**this, everything()));
    const Charted charted = must(chart(query, {topic, "", kDay}));
    std::vector<double> values;
    for (const Timeline::Line& line : charted.timeline.lines) {
      for (const Timeline::Point& point : line.points) values.push_back(std::round(point.value * 1e6) / 1e6);
    }
    return values;
  };
  EXPECT_EQ(points(gc), std::vector<double>(3, 2));
  for (const auto& [day, pack_count] : {std::pair(32, 1U), std::pair(300, 0U)}) {
    clock.set(kEpoch + day * kDay);
    settle();
    EXPECT_EQ(packs().size(), pack_count);
    EXPECT_EQ(points(gc), std::vector<double>(3, 2));
    EXPECT_EQ(points({{must(Pattern::compile("^f$"))}}), std::vector<double>(3, 6));
  }
  EXPECT_TRUE(must(must((*this)->read()).catalog().trees({})).empty());
  clock.set(kEpoch + 401 * kDay);
  settle();
  EXPECT_TRUE(points(gc).empty());
}

TEST_F(UpkeepTest, TheOldestDaysGoToStayUnderTheSize) {
  fill(0, 6, 24);
  settings.retention_bytes = bytes() - 2 * file_size(packs()[0]).value() + 100;
  reopen();
  settle();
  EXPECT_LE(bytes(), settings.retention_bytes);
  const Summary left = summary(everything());
  EXPECT_TRUE(left.profiles >= 480 && left.profiles <= 4 * 480 && left.coverage->gaps.at(0).length() >= 2 * kDay)
      << left.profiles;
  EXPECT_TRUE(fails_with(reopen().add(upload_of({{"a", 1}}, 0)), "retention_size"));
}

// SQLite's log cannot be emptied meanwhile, and grows by some 4 MiB.
TEST_F(UpkeepTest, ALongQueryCostsNoDayUnderTheSize) {
  fill(0, 2);
  settings.retention_bytes = bytes() + kMiB;
  reopen();
  const Snapshot reading = must((*this)->read());
  for (int second = 0; second < 300; ++second) must((*this)->add(upload_of({{"a", 1}}, 2 * 86400 + second)));
  Metrics metrics;
  must(Upkeep(**this, metrics).run_round(true));
  EXPECT_EQ(summary(everything()).profiles, 420U);
}

TEST_F(UpkeepTest, APinOutlivesItsProfilesAndCountsOnce) {
  fill(0, 2);
  Selection selection = everything("{node='n1',endpoint='x'}");
  selection.from = kEpoch + 1;
  EXPECT_EQ(must(create_pin(**this, "before", selection, {})).profiles, 59U);
  EXPECT_TRUE(fails_with(create_pin(**this, "before", selection, {}), "already"));
  EXPECT_TRUE(fails_with(create_pin(**this, "none", everything("{node='n9'}"), {}), "no profiles match"));
  EXPECT_EQ(summary(everything()).profiles, 120U);

  clock.set(kEpoch + 900 * kDay);
  settle();
  reopen();
  EXPECT_EQ(summary({.pin = "before"}).total, Number(int64_t{59} * 30));
  EXPECT_TRUE(fails_with(delete_pin(**this, kDefaultTenant, "befor"), "did you mean before?"));
  must(delete_pin(**this, kDefaultTenant, "before"));
  EXPECT_TRUE(packs().empty());
}

TEST_F(UpkeepTest, AnyDamageIsNamedAndTheOtherDaysAnswer) {
  fill(0, 2, 1);
  const std::string path = packs()[0];
  Selection selection = everything();
  for (size_t from_end = 1; from_end <= file_size(path); from_end += 37) {
    flip_a_byte(path, from_end);
    reopen();
    selection.rollups = from_end % 2 == 0;
    const Summary answer = summary(selection);
    const bool noticed = !answer.warnings.empty() && answer.warnings[0].starts_with(path + " is damaged");
    EXPECT_EQ(answer.total, Number(int64_t{noticed ? 800 : 1600}));
    EXPECT_EQ(answer.profiles, noticed ? 20U : 40U);
    EXPECT_TRUE(check().faults.at(0).starts_with(path)) << from_end;
    flip_a_byte(path, from_end);
  }
  remove_file(path);
  reopen();
  EXPECT_EQ(summary(selection).profiles, 20U);
  clock.set(kEpoch + 40 * kDay);
  settle();
  EXPECT_TRUE(summary(selection).warnings.at(0).starts_with("no profiles"));
}

TEST_F(UpkeepTest, ABackupIsWholeWhileTheServerGoesOn) {
  stay_embedded();
  fill(0, 2);
  must((*this)->add(upload_of({{"fresh", 1}}, 2 * 86400 + 3599)));
  const Stacks expected = must(testing::stored_stacks(**this));
  testing::TestStore copy;
  copy.stay_embedded();
  Metrics metrics;
  must(copy_folder(folder().path(), copy.folder().path(), [&](uint64_t, uint64_t) {
    clock.set(kEpoch + 40 * kDay);
    must(Upkeep(**this, metrics).run_round(true));
  }));
  EXPECT_TRUE(must(testing::stored_stacks(**this)).empty());
  EXPECT_EQ(must(verify_folder(copy.folder().path())).profiles, 121U);
  EXPECT_EQ(must(testing::stored_stacks(*copy)), expected);
  EXPECT_TRUE(fails_with(copy_folder(copy.folder().path(), folder().path()), "another ingle"));
}

TEST_F(UpkeepTest, ABackupSavesTheRestWhenPacksAreGoneOrCutShort) {
  stay_embedded();
  fill(0, 3);
  close();
  const std::vector<std::string> packs = must(list_files(folder() / "packs"));
  ASSERT_EQ(packs.size(), 3U);
  remove_file(packs[0]);
  must(write_file(packs[1], "short"));
  testing::TestStore copy;
  copy.stay_embedded();
  must(copy_folder(folder().path(), copy.folder().path(), {}));
  const Soundness verdict = must(verify_folder(copy.folder().path()));
  EXPECT_EQ(verdict.faults.size(), 2U);
  EXPECT_EQ(verdict.profiles, 60U);
}

TEST_F(UpkeepTest, AGaugeIsArchivedAtTheLevelThatItsHistoryShowed) {
  clock.set(kEpoch + kDay);
  for (int second = 0; second < 7200; second += 600) {
    Upload upload = upload_of({}, second);
    upload.series.name = "memory";
    upload.profile = testing::profile_of({{"cache", 6000}}, {"inuse_space", "bytes", Kind::kGauge});
    must((*this)->add(upload));
  }
  for (const Nanos age : {2 * kDay, 40 * kDay}) {
    clock.set(kEpoch + age);
    settle();
    Query query = must(Query::begin(**this, {.from = kEpoch, .to = kEpoch + kDay, .type = "inuse_space"}));
    const Timeline timeline = must(chart(query, {.step = kDay})).timeline;
    EXPECT_EQ(timeline.archived_until.has_value(), age > 30 * kDay);
    EXPECT_NEAR(timeline.lines.at(0).points.at(0).value, 6000, 1e-6);
  }
}

TEST_F(UpkeepTest, PacksAreNotSweptAwayWhenTheCatalogIsLost) {
  stay_embedded();
  fill(0, 1);
  close();
  remove_file(folder() / "head.db");
  EXPECT_TRUE(fails_with(open_folder(folder().path()), "restore a backup"));
}

}  // namespace
}  // namespace ingle
