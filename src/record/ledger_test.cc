#include "record/ledger.h"

#include <gtest/gtest.h>

#include <random>

#include "base/testing/results.h"
#include "formats/testing/columns.h"
#include "formats/testing/made_recording.h"

namespace ingle::record {
namespace {

using namespace testing;

constexpr perf::Task kShop{10, 10};
constexpr perf::Task kGit{11, 11};
constexpr perf::Task kPack{12, 12};
constexpr int64_t kPeriod = MadeRecording::kPeriod;

MadeRecording shop() { return MadeRecording().name(kShop, "shop").map(10, "/none/shop", 0x1000, 0x1000).at(1); }

LedgerOptions options_of(const std::vector<std::string>& rules = {}) {
  LedgerOptions options{.plan = {.service = "rest", .root = 10}, .is_continuous = true};
  for (const std::string& rule : rules) options.plan.rules.push_back(must(ChargeRule::parse(rule)));
  return options;
}

Window next_window(Ledger& ledger, std::string_view bytes) {
  must(ledger.take(bytes));
  must(ledger.play_until(UINT64_MAX));
  return must(ledger.close_window({kSecond, 3 * kSecond}));
}

Window window_of(const MadeRecording& made, const LedgerOptions& options = options_of()) {
  Ledger ledger(options);
  return next_window(ledger, made.bytes());
}

// By "SERVICE PROCESS".
Stacks totals_of(const Window& window, const std::string& type = "samples") {
  Stacks totals;
  for (const auto& [service, profile] : window.by_service) {
    for (const auto& [stack, value] : stacks_named(profile, type)) {
      totals[service + ' ' + stack.substr(stack.rfind('=') + 1)] += value;
    }
  }
  return totals;
}

TEST(Ledger, PutsChildrenOnFramesOfTheirOwnInTheParentsProfile) {
  MadeRecording made = shop().sample(kShop, {0x1010}).fork(kShop, kGit).exec(11, "git");
  made.map(11, "/none/git", 0x1000, 0x1000).sample(kGit, {0x1020, 0x1031});
  const Profile profile = window_of(made).by_service.at("rest");
  EXPECT_EQ(stacks_named(profile, "cpu"),
            (Stacks{{"shop+0x10 process=shop", kPeriod}, {"[process git];git+0x30;git+0x20 process=git", kPeriod}}));
  EXPECT_EQ(profile.metadata.period, (Period{"cpu", "nanoseconds", kPeriod}));
  EXPECT_EQ(profile.metadata.time, kSecond);
  EXPECT_EQ(profile.metadata.duration, 2 * kSecond);

  LedgerOptions options = options_of();
  options.children_only = true;
  EXPECT_EQ(totals_of(window_of(made, options)), (Stacks{{"rest git", 1}}));
}

TEST(Ledger, LeavesOutTheRootUntilItIsTheCommand) {
  LedgerOptions options = options_of();
  options.waits_for_exec = true;
  const MadeRecording made = shop().sample(kShop, {0x1010}).exec(10, "make").sample(kShop, {0x1010});
  EXPECT_EQ(totals_of(window_of(made, options)), (Stacks{{"rest make", 1}}));
}

TEST(Ledger, CountsChildrenThatEndBeforeTheirFirstSample) {
  MadeRecording made = shop().fork(kShop, kGit).at(100).runs(kGit).at(130).exec(11, "git");
  made.at(200).waits(kGit).at(5000).runs(kGit).at(5300).exit(kGit);
  EXPECT_EQ(
      stacks_named(window_of(made).by_service.at("rest"), "cpu"),
      (Stacks{{"[process shop];[not sampled] process=shop", 30}, {"[process git];[not sampled] process=git", 370}}));
}

TEST(Ledger, DoesNotCountTimeAcrossLostRecords) {
  MadeRecording made = shop().fork(kShop, kGit).exec(11, "git").at(100).runs(kGit);
  made.at(900'000).record(PERF_RECORD_LOST, 0, words_of({1, 7})).at(900'100).waits(kGit);
  const Window window = window_of(made.at(900'200).runs(kGit).at(900'250).exit(kGit));
  EXPECT_EQ(totals_of(window, "cpu"), (Stacks{{"rest git", 50}}));
  EXPECT_EQ(window.warnings, std::vector<std::string>{"perf lost 7 samples while it recorded"});
}

TEST(Ledger, ASampleTooManyIsOwedToTheNextWindow) {
  Ledger ledger(options_of());
  MadeRecording made = shop().fork(kShop, kGit).exec(11, "git").at(100).runs(kGit).at(200).sample(kGit, {0x10});
  EXPECT_EQ(totals_of(next_window(ledger, made.at(500).exit(kGit).bytes()), "cpu"), (Stacks{{"rest git", kPeriod}}));
  const size_t taken = made.bytes().size();
  made.fork(kShop, kPack).exec(12, "git").at(1000).runs(kPack).at(1900).exit(kPack);
  EXPECT_EQ(totals_of(next_window(ledger, made.bytes().substr(taken)), "cpu"), (Stacks{{"rest git", 300}}));
}

TEST(Ledger, TimeAddsUpHoweverChildrenRunAndBytesArrive) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    MadeRecording made = shop();
    uint64_t now = 1;
    int64_t ran = 0;
    for (uint32_t pid = 100; pid < 130; ++pid) {
      const perf::Task child{pid, pid};
      made.fork(kShop, child).exec(pid, "git");
      int64_t own = 0;
      for (int turns = 1 + static_cast<int>(random() % 4); turns > 0; --turns) {
        made.at(now += random() % 5000).runs(child);
        for (int steps = static_cast<int>(random() % 30); steps > 0; --steps) {
          made.at(now += 100);
          if ((own += 100) % kPeriod == 0) made.sample(child, {0x10});
        }
        turns == 1 ? made.exit(child) : made.waits(child);
      }
      ran += own;
    }
    Ledger ledger(options_of());
    int64_t counted = 0;
    for (std::string_view rest = made.bytes(); !rest.empty();) {
      const std::string_view piece = rest.substr(0, 1 + random() % (random() % 2 == 0 ? 9 : 900));
      rest.remove_prefix(piece.size());
      counted += totals_of(next_window(ledger, piece), "cpu")["rest git"];
    }
    EXPECT_EQ(counted, ran) << seed;
  }
}

TEST(Charging, FollowsTheNearestAncestorEvenAfterItsEnd) {
  MadeRecording made = shop().existing(10, 20, "worker").existing(20, 21, "old").existing(1, 30, "cron");
  made.fork(kShop, kGit).exec(11, "git").fork(kGit, kPack).exec(12, "pack").exit(kGit);
  made.fork({21, 21}, {22, 22}).exec(22, "new").exit({20, 20}).fork({30, 30}, {20, 20});
  for (const uint32_t pid : {10, 12, 20, 21, 22, 30}) made.sample({pid, pid}, {0x10});
  EXPECT_EQ(totals_of(window_of(made, options_of({"store=name:shop", "jobs=pid:20"}))),
            (Stacks{{"store shop", 1}, {"store pack", 1}, {"jobs old", 1}, {"jobs new", 1}, {"rest cron", 2}}));
}

TEST(Charging, KnowsTheParentsOfProcessesThatPerfAttachedTo) {
  LedgerOptions options = options_of({"store=name:a-name-of-more-than-fifteen"});
  options.plan.existing = {{5, {1, "a-name-of-more-"}}, {7, {5, "sh"}}, {10, {7, "shop"}}};
  EXPECT_EQ(totals_of(window_of(shop().sample(kShop, {0x10}), options)), (Stacks{{"store shop", 1}}));
}

TEST(Charging, AParentsForksAreItsChildrenThoughTheyHaveItsName) {
  LedgerOptions options = options_of({"store=name:shop"});
  options.plan.root = 0;
  options.children_only = true;
  const MadeRecording made = shop().fork(kShop, kGit).sample(kShop, {0x1010}).sample(kGit, {0x1020});
  EXPECT_EQ(stacks_named(window_of(made, options).by_service.at("store"), "samples"),
            (Stacks{{"[process shop];shop+0x20 process=shop", 1}}));
}

TEST(Charging, GoesByAncestryThenCgroupThenSystemdService) {
  const std::vector<std::string> paths = {"/pods/a/1",
                                          "/pods/ab",
                                          "/system.slice/nginx.service/workers",
                                          "/system.slice/system-getty.slice/getty@tty1.service",
                                          "/user.slice/user-7.slice/user@7.service/init.scope",
                                          "/"};
  MadeRecording made = shop();
  for (uint32_t i = 0; i < paths.size(); ++i) {
    made.cgroup(i + 1, paths[i]).existing(1, 50 + i, "p" + std::to_string(i)).sample({50 + i, 50 + i}, {0x10}, i + 1);
  }
  made.sample(kShop, {0x10}, 1).sample({0, 0}, {0x10}, 6);
  LedgerOptions options = options_of({"pods=cgroup:/pods", "a=cgroup:/sys/fs/cgroup/pods/a/", "store=name:shop"});
  options.plan.by_unit = true;
  EXPECT_EQ(totals_of(window_of(made, options)), (Stacks{{"a p0", 1},
                                                         {"pods p1", 1},
                                                         {"nginx p2", 1},
                                                         {"getty p3", 1},
                                                         {"rest p4", 1},
                                                         {"rest p5", 1},
                                                         {"store shop", 1}}));
}

TEST(Charging, ACgroupMayBeGivenWithItsMount) {
  const auto path = [](const std::string& text) { return must(ChargeRule::parse("a=cgroup:" + text)).text; };
  for (const char* root : {"/", "/sys/fs/cgroup", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified"})
    EXPECT_EQ(path(root), "") << root;
  EXPECT_EQ(path("/sys/fs/cgroup/unified/pods/"), "/pods");
  EXPECT_EQ(path("/sys/fs/cgroup/unified.slice"), "/unified.slice");
}

TEST(Charging, RefusesWhatIsNoRule) {
  for (const char* text : {"", "shop", "=name:x", "a=x", "a=name:", "a=pid:0", "a=pid:x", "a=cgroup:b", "a=user:b"}) {
    EXPECT_TRUE(fails_with(ChargeRule::parse(text), "is not SERVICE=name:NAME")) << text;
  }
}

TEST(Ledger, AnIdleServiceHasEmptyProfilesForAWhile) {
  Ledger ledger(options_of({"store=name:nobody"}));
  next_window(ledger, shop().sample(kShop, {0x10}).bytes());
  const Window idle = next_window(ledger, "");
  EXPECT_EQ(whole_totals(idle.by_service.at("rest")), (Stacks{{"cpu", 0}, {"samples", 0}}));
  for (int i = 0; i < 60; ++i) next_window(ledger, "");
  const Window later = next_window(ledger, "");
  EXPECT_FALSE(later.by_service.contains("rest"));
  EXPECT_TRUE(later.by_service.contains("store"));
}

TEST(Ledger, ExplainsMissingFramePointersOnce) {
  MadeRecording made = shop().fork(kShop, kGit).exec(11, "git").map(11, "/none/git", 0x1000, 0x1000);
  const size_t start = made.bytes().size();
  for (int i = 0; i < 30; ++i) made.sample(kShop, {0x1010, 0x1020}).sample(kGit, {0x1010, 0x7777});
  Ledger ledger(options_of());
  const Window window = next_window(ledger, made.bytes());
  ASSERT_EQ(window.warnings.size(), 1);
  EXPECT_TRUE(window.warnings[0].starts_with("most stacks of git have no callers"));
  EXPECT_TRUE(next_window(ledger, made.bytes().substr(start)).warnings.empty());
}

TEST(Ledger, RefusesWhatIsNoRecording) {
  EXPECT_TRUE(fails_with(Ledger(options_of()).take("WARNING: perf not found for kernel"), "no recording"));
}

}  // namespace
}  // namespace ingle::record
