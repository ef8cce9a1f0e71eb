#pragma once

#include <chrono>
#include <future>

#include "base/testing/results.h"
#include "sql/testing/postgres.h"

namespace ingle::testing {

// Starts `work`, and returns once it waits for a lock in that schema. If it ends without, the test fails.
template <class Work>
auto start_until_blocked(const TestPostgres& postgres, Work work) {
  constexpr const char* kBlocked = R"(
      SELECT 1 FROM pg_stat_activity
      WHERE application_name = current_setting('application_name') AND wait_event_type = 'Lock')";
  const std::shared_ptr<sql::Database> database = postgres.open();
  auto outcome = std::async(std::launch::async, work);
  while (!must(must(database->connect())->integer(kBlocked))) {
    if (outcome.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) continue;
    ADD_FAILURE() << "it has waited for no lock";
    break;
  }
  return outcome;
}

}  // namespace ingle::testing
