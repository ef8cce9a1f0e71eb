// What may differ between the databases. It runs on PostgreSQL where the tests have one, and else on SQLite.
#include "runs/sql/catalog.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "runs/limits.h"
#include "runs/sqlite/catalog.h"
#include "runs/uuid.h"
#include "sql/testing/postgres.h"
#include "store/sqlite/catalog.h"

namespace ingle::runs {
namespace {

using testing::fails_with;
using testing::must;
using Names = std::vector<std::string>;

NewRun run_of(const std::string& machine, const std::string& commit, bool with_profile = false) {
  NewRun run{.uuid = random_uuid(), .machine = {machine}, .commit = {commit}, .tests = {{"t"}}};
  if (with_profile) run.profiles.push_back({.uuid = random_uuid(), .test = "t", .checksum = UINT64_MAX});
  return run;
}

// All the pages, of two items each.
template <class Item, class Ask>
Names names_in(Ask ask, std::string Item::*name, bool descending) {
  Names names;
  Paging paging{.limit = 2, .descending = descending};
  do {
    const Page<Item> page = must(ask(paging));
    for (const Item& item : page.items) names.push_back(item.*name);
    paging.after = page.next;
  } while (paging.after);
  if (descending) std::reverse(names.begin(), names.end());
  return names;
}

class RunCatalog : public ::testing::Test {
 protected:
  RunCatalog() {
    must(open_folder(folder.path()));
    if (testing::TestPostgres::is_configured()) postgres.emplace();
    catalog = open();
  }

  // With connections of its own, as each node has.
  std::unique_ptr<Catalog> open() {
    return postgres ? catalog_in(postgres->open()) : must(open_runs(folder.path())).catalog;
  }

  void add(const NewRun& run) { EXPECT_TRUE(std::holds_alternative<runs::Run>(must(catalog->add_run(suite, run)))); }

  testing::TemporaryFolder folder;
  std::optional<testing::TestPostgres> postgres;
  std::unique_ptr<Catalog> catalog;
  SuiteKey suite{"nts"};
};

TEST_F(RunCatalog, ListsAreFilteredAndPagedLikeAPlainLoop) {
  std::mt19937 random(11);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is repeatable.
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const auto name = [&](char kind, unsigned count) { return fmt::format("{}{}", kind, random() % count); };
  std::vector<NewRun> all;
  for (int i = 0; i < 30; ++i) {
    all.push_back(run_of(name('M', 3), name('c', 6), one_in(2)));
    all.back().submitted_at = i;
    add(all.back());
  }
  for (int round = 0; round < 60; ++round) {
    RunFilter filter{one_in(2) ? name('M', 3) : "", one_in(3) ? name('c', 6) : "", one_in(3) ? name('m', 3) : ""};
    if (one_in(3)) filter.after = random() % 15;
    if (one_in(3)) filter.before = 15 + random() % 15;
    if (one_in(2)) filter.has_profiles = one_in(2);
    Names expected;
    for (const NewRun& run : all) {
      if ((filter.machine.empty() || filter.machine == run.machine.name) &&
          (filter.commit.empty() || filter.commit == run.commit.value) &&
          (filter.search.empty() || filter.search[1] == run.machine.name[1]) &&
          run.submitted_at > filter.after.value_or(-1) && run.submitted_at < filter.before.value_or(99) &&
          filter.has_profiles != run.profiles.empty())
        expected.push_back(run.uuid);
    }
    const auto ask = [&](const Paging& paging) { return catalog->runs(suite, filter, paging); };
    EXPECT_EQ(names_in(ask, &runs::Run::uuid, one_in(2)), expected) << round;
  }
  EXPECT_EQ(must(catalog->check()), 30);
}

TEST_F(RunCatalog, CommitsAreFilteredAndOrdered) {
  for (const NewRun& run : {run_of("a", "x", true), run_of("b", "y"), run_of("a", "z"), run_of("b", "z", true)})
    add(run);
  const auto place = [&](const char* value, int64_t ordinal) {
    return must(catalog->edit_commit(suite, value, [&](Commit& commit) {
      commit.ordinal = ordinal;
      commit.tag = fmt::format("Tag{}", ordinal);
      return Status();
    }));
  };
  place("z", -1);
  place("x", 7);
  EXPECT_EQ(std::get<Conflict>(place("y", 7)).code, "ordinal_conflict");
  const auto listed = [&](const CommitFilter& filter) {
    return names_in([&](const Paging& paging) { return catalog->commits(suite, filter, paging); }, &Commit::value,
                    true);
  };
  EXPECT_EQ(listed({}), (Names{"x", "y", "z"}));
  EXPECT_EQ(listed({.by_ordinal = true}), (Names{"z", "x"}));
  EXPECT_EQ(listed({.machine = "a", .has_profiles = false}), Names{"z"});
  EXPECT_EQ(listed({.has_profiles = true}), (Names{"x", "z"}));
  EXPECT_EQ(listed({.search = "TAG7"}), Names{"x"});
  EXPECT_EQ(must(catalog->commit(suite, "y")).tag, std::nullopt);
  EXPECT_EQ(must(catalog->machines(suite, "")).size(), 2);
}

TEST_F(RunCatalog, NamesMayBeAnyBytesOfTheLongestLength) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is repeatable.
  std::string name(kMaxNameBytes, ' ');
  for (char& byte : name) byte = static_cast<char>(random());
  suite = {name, name.substr(0, 150)};
  NewRun run = run_of(name, name);
  run.tests = {{name, {{name, {int64_t{1}, int64_t{2}}}}}};
  add(run);
  EXPECT_EQ(must(catalog->suites(suite.tenant)).at(0).metrics, Names{name});
  EXPECT_EQ(must(catalog->run(suite, run.uuid)).machine, name);
  EXPECT_EQ(must(catalog->samples(suite, run.uuid, name, {})).items.size(), 2);
}

TEST_F(RunCatalog, AProfileGoesWithItsRun) {
  const NewRun run = run_of("m", "c", true);
  add(run);
  const ProfileRow profile = must(catalog->profile(suite, run.profiles[0].uuid));
  EXPECT_EQ(profile.checksum, UINT64_MAX);
  EXPECT_EQ(must(open()->remove_run(suite, run.uuid)).size(), 1);
  EXPECT_TRUE(fails_with(catalog->set_packed_file(profile), "has been deleted"));
  EXPECT_TRUE(fails_with(catalog->tests(suite, run.uuid), "no run"));
}

TEST_F(RunCatalog, WritersOnSeveralNodesLoseNoFieldAndAddNoRunTwice) {
  const NewRun contested = run_of("m", "c");
  std::vector<std::thread> nodes(4);
  for (size_t node = 0; node < nodes.size(); ++node) {
    nodes[node] = std::thread([&, node, own = open()] {
      must(own->add_run(suite, contested));
      for (int i = 0; i < 5; ++i) {
        NewRun run = run_of("m", "c");
        run.machine.fields[fmt::format("{}-{}", node, i)] = true;
        must(own->add_run(suite, run));
      }
    });
  }
  for (std::thread& node : nodes) node.join();
  EXPECT_EQ(must(catalog->check()), 21);
  EXPECT_EQ(must(catalog->machine(suite, "m")).fields.size(), 20);
}

}  // namespace
}  // namespace ingle::runs
