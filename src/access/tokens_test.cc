#include "access/tokens.h"

#include <thread>

#include "access/gate.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "sql/testing/postgres.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

// The gate and the table have connections of their own, as a server and a command have. They lead to PostgreSQL where
// the tests have one.
class TokensTest : public ::testing::Test {
 protected:
  TokensTest() {
    must(open_folder(folder()));
    if (testing::TestPostgres::is_configured()) postgres_.emplace();
    table_ = open_table();
    gate_ = must(Gate::open(open_table(), true));
  }

  std::unique_ptr<TokenTable> open_table() {
    return postgres_ ? token_table_in(postgres_->open()) : must(open_token_table(folder()));
  }

  void run_sql(const char* script) {
    postgres_ ? postgres_->run_sql(script) : must(must(sqlite::open_head(folder()))->script(script));
  }

  const std::string& folder() const { return folder_.path(); }
  TokenTable& table() { return *table_; }
  std::string create(std::string_view name, Scope scope) { return must(create_token(table(), name, scope, 1)).secret; }

  Gate& gate() {
    gate_->catch_up();
    return *gate_;
  }

 private:
  testing::TemporaryFolder folder_;
  std::optional<testing::TestPostgres> postgres_;
  std::unique_ptr<TokenTable> table_;
  std::unique_ptr<Gate> gate_;
};

TEST_F(TokensTest, OnlyTheHashIsStored) {
  EXPECT_EQ(hash_of_secret("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::string secret = must(create_token(*must(open_token_table(folder())), "ci", Scope::kSubmit, 1)).secret;
  EXPECT_EQ(secret.size(), 64U);
  EXPECT_EQ(secret.find_first_not_of("0123456789abcdef"), std::string::npos);
  std::string stored;
  for (const std::string& path : must(list_files(folder()))) stored += must(read_file(path, UINT32_MAX));
  EXPECT_NE(stored.find(hash_of_secret(secret)), std::string::npos);
  EXPECT_EQ(stored.find(secret), std::string::npos);
  EXPECT_FALSE(must(Gate::open(must(open_token_table(folder())), true))->holder_of(hash_of_secret(secret)));
}

TEST_F(TokensTest, ChangesHoldAtOnceAndTheGateNeverOpensAgain) {
  EXPECT_TRUE(gate().is_open());
  const std::string secret = create("ci", Scope::kSubmit);
  EXPECT_FALSE(gate().is_open());
  EXPECT_EQ(gate().holder_of(secret).value().scope, Scope::kSubmit);
  must(revoke_token(table(), "ci", 2));
  EXPECT_FALSE(gate().holder_of(secret));
  EXPECT_FALSE(gate().is_open());
  EXPECT_FALSE(must(Gate::open(open_table(), true))->is_open());
}

TEST_F(TokensTest, WithoutAnonymousReadingItIsClosedFromTheStart) {
  gate().set_anonymous_read(false);
  EXPECT_FALSE(gate().is_open());
}

TEST_F(TokensTest, ANameIsFreeAgainOnceRevoked) {
  const std::string old = create("nightly", Scope::kRead);
  EXPECT_TRUE(fails_with(create_token(table(), "nightly", Scope::kAdmin, 1), R"(there is a token "nightly")"));
  EXPECT_TRUE(fails_with(revoke_token(table(), "nigthly", 2), "did you mean nightly?"));
  must(revoke_token(table(), "nightly", 2));
  EXPECT_TRUE(fails_with(revoke_token(table(), "nightly", 3), "revoked already"));
  const std::string secret = create("nightly", Scope::kRead);
  EXPECT_TRUE(gate().holder_of(secret));
  EXPECT_FALSE(gate().holder_of(old));
  EXPECT_EQ(must(table().list()).at(0).revoked, 2);
}

TEST_F(TokensTest, EachTenantHasItsOwnNames) {
  const std::string free = create("ci", Scope::kRead);
  const auto bound = [&](const char* tenant) {
    return must(create_token(table(), "ci", Scope::kRead, 1, {tenant})).secret;
  };
  const std::string blue = bound("blue");
  const std::string usual = bound("anonymous");
  EXPECT_FALSE(gate().holder_of(free).value().is_bound);
  EXPECT_TRUE(gate().holder_of(usual).value().is_bound);
  EXPECT_EQ(gate().holder_of(blue).value().tenant, "blue");
  EXPECT_TRUE(fails_with(revoke_token(table(), "ci", 2, "red"), "there is no token"));
  must(revoke_token(table(), "ci", 2));
  EXPECT_FALSE(gate().holder_of(free));
  EXPECT_TRUE(fails_with(revoke_token(table(), "ci", 2), "the tenants blue, anonymous each have"));
  must(revoke_token(table(), "ci", 2, "anonymous"));
  EXPECT_TRUE(gate().holder_of(blue));
  must(revoke_token(table(), "ci", 2));
  EXPECT_FALSE(gate().holder_of(blue));
}

TEST_F(TokensTest, ATokenFromBeforeTenantsIsBoundToNone) {
  const std::string script =
      "CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked_ns IS NULL;"
      "INSERT INTO tokens VALUES (1, CAST('ci' AS BLOB), CAST('admin' AS BLOB), CAST('anonymous' AS BLOB), '" +
      hash_of_secret("old") + "', 1, NULL)";
  const std::unique_ptr<TokenTable> old = must(open_token_table(folder()));
  must(must(sqlite::open_head(folder()))->script(script.c_str()));
  const std::unique_ptr<Gate> upgraded = must(Gate::open(must(open_token_table(folder())), true));
  EXPECT_FALSE(upgraded->holder_of("old").value().is_bound);
  EXPECT_EQ(upgraded->holder_of("old").value().tenant, kDefaultTenant);
  EXPECT_EQ(must(create_token(*old, "ci", Scope::kRead, 1, {"blue", true})).secret.size(), 32U);
  must(revoke_token(*old, "ci", 2));
  upgraded->catch_up();
  EXPECT_FALSE(upgraded->holder_of("old"));
}

TEST_F(TokensTest, TheGateKeepsItsCopyIfTheTableIsDamaged) {
  const std::string secret = create("ci", Scope::kSubmit);
  EXPECT_TRUE(gate().holder_of(secret));
  run_sql("UPDATE tokens SET scope = 'root'");
  create("another", Scope::kRead);
  EXPECT_EQ(gate().holder_of(secret).value().scope, Scope::kSubmit);
  EXPECT_TRUE(fails_with(Gate::open(open_table(), true), "is damaged"));
}

TEST_F(TokensTest, OfSeveralThatWantOneNameOneGetsIt) {
  std::atomic<int> made = 0;
  std::vector<std::thread> makers(4);
  for (std::thread& maker : makers)
    maker = std::thread([&made, own = open_table()] { made += must(own->add({.name = "ci"})) ? 1 : 0; });
  for (std::thread& maker : makers) maker.join();
  EXPECT_EQ(made, 1);
  EXPECT_EQ(must(table().list()).size(), 1U);
}

TEST_F(TokensTest, TheGateNoticesARestoredDatabaseWithAsManyTokens) {
  if (!testing::TestPostgres::is_configured()) GTEST_SKIP() << "INGLE_TEST_POSTGRES is not set";
  const testing::TestPostgres postgres;
  const auto create_anew = [&] {
    return must(create_token(*token_table_in(postgres.open()), "ci", Scope::kAdmin, 1)).secret;
  };
  const std::string lost = create_anew();
  const std::unique_ptr<Gate> node = must(Gate::open(token_table_in(postgres.open()), true));
  postgres.run_sql(R"(TRUNCATE tokens; ALTER TABLE ingle_schema RENAME TO replaced;
                      CREATE TABLE ingle_schema AS TABLE replaced)");
  postgres.end_connections();
  const std::string kept = create_anew();
  node->catch_up();
  EXPECT_FALSE(node->holder_of(lost));
  EXPECT_TRUE(node->holder_of(kept));
}

TEST(TokenNameTest, IsPrintableAndNoSecret) {
  for (const char* name : {"ci", "Zoë's laptop", "ana@example.org", "build-da39a3ee5e6b4b0d3255bfef95601890afd80709"}) {
    EXPECT_TRUE(check_token_name(name)) << name;
  }
  for (const char* name : {"", " ci", "a\nb", "\xff"}) EXPECT_TRUE(fails_with(check_token_name(name), "1 to 100"));
  EXPECT_TRUE(fails_with(check_token_name(std::string(101, 'x')), "1 to 100"));
  EXPECT_TRUE(fails_with(check_token_name("Bearer " + hash_of_secret("")), "looks like a token"));
}

}  // namespace
}  // namespace ingle
