#pragma once

#include <string>

#include "sql/postgres.h"

namespace ingle::testing {

// An empty schema of its own, in the database that INGLE_TEST_POSTGRES names. It is dropped at the end. If the variable
// is set and the server does not work, the test fails.
class TestPostgres {
 public:
  // `./dev test cluster` sets the variable.
  static bool is_configured();

  TestPostgres();
  TestPostgres(const TestPostgres&) = delete;
  TestPostgres& operator=(const TestPostgres&) = delete;
  ~TestPostgres();

  // It leads to the schema, and has the schema's name as its application_name.
  const std::string& url() const { return url_; }

  // A new pool, as each node has.
  std::shared_ptr<sql::Database> open() const;

  // On a connection of its own. It makes no tables first.
  void run_sql(const std::string& script) const;

  // Ends all connections to the schema, as a restart of the server would, and waits until they are gone.
  void end_connections() const;

 private:
  std::string schema_;
  std::string url_;
};

}  // namespace ingle::testing
