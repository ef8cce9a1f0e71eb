// The questions of runs::Catalog as SQL, within a transaction.
#pragma once

#include <functional>

#include "runs/sql/tables.h"

namespace ingle::runs {

Result<std::vector<std::string>> read_tenants(sql::Connection& db);
Result<std::vector<Suite>> read_suites(sql::Connection& db, std::string_view tenant);
Result<Suite> read_suite(const SuiteRows& suite);

Result<std::vector<Machine>> read_machines(const SuiteRows& suite, std::string_view search);
Result<Machine> read_machine(const SuiteRows& suite, std::string_view name);

Result<Page<Commit>> read_commits(const SuiteRows& suite, const CommitFilter& filter, const Paging& paging);
Result<Commit> read_commit(const SuiteRows& suite, std::string_view value);

Result<Page<Run>> read_runs(const SuiteRows& suite, const RunFilter& filter, const Paging& paging);
Result<Run> read_run(const SuiteRows& suite, std::string_view uuid);

Result<std::vector<Test>> read_run_tests(const SuiteRows& suite, std::string_view run_uuid);
Result<Page<Sample>> read_samples(const SuiteRows& suite, std::string_view run_uuid, std::string_view test,
                                  const Paging& paging);

Result<std::vector<ProfileRow>> read_profiles(const SuiteRows& suite, std::string_view run_uuid);

// Without `suite`, of any.
Result<ProfileRow> read_profile_row(sql::Connection& db, std::string_view uuid, const SuiteRows* suite);
Status scan_profile_rows(sql::Connection& db, const std::function<Status(const ProfileRow&)>& visit);

// Returns the number of runs.
Result<uint64_t> check_rows(sql::Connection& db);

}  // namespace ingle::runs
