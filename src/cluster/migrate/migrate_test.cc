// tests/e2e has the command, with kills. This is what cannot be set up from there.
#include "cluster/migrate/migrate.h"

#include <filesystem>

#include "access/token_table.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "base/text.h"
#include "jobs/findings/finding_table.h"
#include "runs/sqlite/catalog.h"
#include "runs/uuid.h"
#include "sql/testing/postgres.h"
#include "store/postgres_catalog.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"

namespace ingle::cluster {
namespace {

using testing::fails_with;
using testing::must;

class Migrate : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!testing::TestPostgres::is_configured()) GTEST_SKIP() << "./dev test cluster runs this";
    for (const char* variable : {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}) {
      const std::string endpoint(environment_variable(variable));
      if (endpoint.empty() && std::string_view(variable).ends_with("_S3")) continue;
      ASSERT_TRUE(endpoint.starts_with("http://127.0.0.1:")) << variable << " must name a server of the tests";
    }
    settings.postgres = postgres.emplace().url();
    settings.s3 = std::string(environment_variable("INGLE_TEST_S3")) + '/' + runs::random_uuid();
    must(open_folder(folder));
  }

  void run_sql(const char* script) { must(must(sqlite::open_head(folder))->script(script)); }

  // Calls `work` once, in the middle of the copy.
  static MigrateOptions meanwhile(const std::function<void()>& work) {
    return {.progress = [work, is_due = true](std::string_view step, uint64_t, uint64_t) mutable {
      if (step == "Copying files" && std::exchange(is_due, false)) work();
    }};
  }

  testing::TemporaryFolder scratch;
  std::string folder = scratch / "data";
  std::optional<testing::TestPostgres> postgres;
  ClusterSettings settings;
};

TEST_F(Migrate, TakesAFolderThatIsOlderThanRunsAndTokens) {
  EXPECT_FALSE(must(migrate(folder, settings, {})).was_done_before);
  must(runs::open_runs(folder));
  must(open_token_table(folder));
  EXPECT_TRUE(must(migrate(folder, settings, {})).was_done_before);
}

TEST_F(Migrate, CopiesTheHorizonAndDismissals) {
  run_sql("INSERT INTO marks VALUES ('horizon', 77)");
  const SearchKey search{{"blue", "shop"}, FindingKind::kLeak};
  const std::vector<FindingRow> found = {{.search = search, .id = "f", .size = 2.5, .details = "{}"}};
  {
    const auto findings = must(open_finding_table(sqlite::head_database(folder)));
    must(findings->save({search}, found));
    must(findings->dismiss("blue", "f", "ana", 5));
  }
  must(migrate(folder, settings, {}));
  const std::optional<Dismissal> copy =
      must(must(open_finding_table(postgres->open()))->findings("blue")).at(0).dismissal;
  EXPECT_EQ(copy.value().by, "ana");
  EXPECT_EQ(copy.value().size, 2.5);
  EXPECT_EQ(must(must(postgres_catalog(postgres->open())->read())->horizon()), 77);
}

TEST_F(Migrate, GoesOnInTheMiddleOfALongTable) {
  run_sql(R"(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10500)
             INSERT INTO archive SELECT x'74', x'', -i, randomblob(i % 9) FROM n)");
  postgres->open();
  postgres->run_sql("ALTER TABLE archive ADD CONSTRAINT trouble CHECK (day_ns != -10100)");
  EXPECT_FALSE(migrate(folder, settings, {}));
  EXPECT_TRUE(fails_with(sql::open_postgres({.url = settings.postgres}), "only a part of a data folder"));
  // It would fail again if the first rows were copied again.
  postgres->run_sql("ALTER TABLE archive DROP CONSTRAINT trouble, ADD CHECK (day_ns < -10000) NOT VALID");
  EXPECT_EQ(must(migrate(folder, settings, {})).rows.at("archive"), 10'500);
}

TEST_F(Migrate, RefusesWhatItCannotCopy) {
  run_sql("CREATE TABLE notes (text BLOB)");
  EXPECT_TRUE(fails_with(migrate(folder, settings, {}), R"(a table "notes")"));
  run_sql(R"(DROP TABLE notes; ALTER TABLE pins ADD COLUMN "a"";b" BLOB)");
  EXPECT_TRUE(fails_with(migrate(folder, settings, {}), "in its table pins"));
  postgres->open();
}

TEST_F(Migrate, NoticesATokenThatIsMadeMeanwhile) {
  const auto make_token = [&] { must(must(open_token_table(folder))->add({.name = "late"})); };
  EXPECT_TRUE(fails_with(migrate(folder, settings, meanwhile(make_token)), "has changed while it was copied"));
  EXPECT_EQ(must(migrate(folder, settings, {.start_over = true})).rows.at("tokens"), 1);
}

TEST_F(Migrate, ALaterRunTakesOver) {
  std::filesystem::copy(folder, scratch / "twin", std::filesystem::copy_options::recursive);
  const auto overtake = [&] { must(migrate(scratch / "twin", settings, {})); };
  EXPECT_TRUE(fails_with(migrate(folder, settings, meanwhile(overtake)), "has taken over"));
}

TEST(CompareTotals, IsExactForIntegersAndSeesWhatOneSideLacks) {
  const auto totals = [](Int128 integers, double fractions) {
    return StoredTotals{{{{"t", "shop"}}, {.profiles = 1, .amount = {integers, fractions}, .magnitude = fractions}}};
  };
  const Int128 large = Int128{1} << 100;
  EXPECT_TRUE(compare_totals(totals(large, 0.1 + 0.2), totals(large, 0.3)));
  EXPECT_TRUE(fails_with(compare_totals(totals(large, 0), totals(large + 1, 0)), "differ"));
  EXPECT_TRUE(fails_with(compare_totals(totals(0, 0.3), totals(0, 0.3001)), "differ"));
  EXPECT_TRUE(fails_with(compare_totals({}, totals(0, 0)), "differ"));
}

}  // namespace
}  // namespace ingle::cluster
