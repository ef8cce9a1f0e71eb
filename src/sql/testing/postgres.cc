#include "sql/testing/postgres.h"

#include <cstdlib>
#include <random>

#include "base/testing/results.h"
#include "sql/postgres/connection.h"

namespace ingle::testing {
namespace {

std::string server_url() {
  const char* url = std::getenv("INGLE_TEST_POSTGRES");
  return url != nullptr ? url : "";
}

Status run_script(const std::string& url, const std::string& script) {
  INGLE_ASSIGN(const auto connection, sql::PostgresConnection::open({.url = url, .timeout = kMinute}));
  return connection->script(script.c_str());
}

std::string ending_connections(const std::string& name) {
  return "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = '" + name + "';";
}

}  // namespace

bool TestPostgres::is_configured() { return !server_url().empty(); }

TestPostgres::TestPostgres() : url_(server_url()) {
  std::random_device random;
  schema_ = "test_" + std::to_string(random()) + '_' + std::to_string(random());
  must(run_script(url_, "CREATE SCHEMA " + schema_));
  url_ += url_.find('?') == std::string::npos ? '?' : '&';
  url_ += "application_name=" + schema_ + "&options=-csearch_path%3D" + schema_;
}

TestPostgres::~TestPostgres() {
  const Status dropped = run_script(server_url(), "DROP SCHEMA " + schema_ + " CASCADE");
  EXPECT_TRUE(dropped) << dropped.error().message;
}

std::shared_ptr<sql::Database> TestPostgres::open() const {
  return must(sql::open_postgres({.url = url_, .timeout = kMinute}));
}

void TestPostgres::run_sql(const std::string& script) const { must(run_script(url_, script)); }

void TestPostgres::end_connections() const { must(run_script(server_url(), ending_connections(schema_))); }

}  // namespace ingle::testing
