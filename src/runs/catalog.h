// All that is known of runs, apart from the bytes of their profiles.
#pragma once

#include <functional>
#include <string_view>

#include "runs/run.h"

namespace ingle::runs {

struct NewRun {
  std::string uuid;
  Nanos submitted_at = 0;
  std::string parameters = "{}";
  Machine machine;
  Commit commit;
  std::vector<Test> tests;  // Sorted by name, and distinct.
  std::vector<ProfileRow> profiles;
};

// Thread-safe. Each call is one transaction, and holds nothing afterwards. UUIDs match in either case. A suite, or
// whatever else a call names, that is not there is a kNotStored failure.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // These five are sorted by name.
  virtual Result<std::vector<std::string>> tenants() = 0;
  virtual Result<std::vector<Suite>> suites(std::string_view tenant) = 0;
  virtual Result<std::vector<Machine>> machines(const SuiteKey& suite, std::string_view search) = 0;
  virtual Result<std::vector<Test>> tests(const SuiteKey& suite, std::string_view run_uuid) = 0;
  virtual Result<std::vector<ProfileRow>> profiles(const SuiteKey& suite, std::string_view run_uuid) = 0;

  virtual Result<Page<Commit>> commits(const SuiteKey& suite, const CommitFilter& filter, const Paging& paging) = 0;
  virtual Result<Page<Run>> runs(const SuiteKey& suite, const RunFilter& filter, const Paging& paging) = 0;

  // By the test's name, and then in the order of the repetitions. An empty `test` means all. A page of very
  // large samples may end before its limit.
  virtual Result<Page<Sample>> samples(const SuiteKey& suite, std::string_view run_uuid, std::string_view test,
                                       const Paging& paging) = 0;

  virtual Result<Suite> suite(const SuiteKey& suite) = 0;
  virtual Result<Machine> machine(const SuiteKey& suite, std::string_view name) = 0;
  virtual Result<Commit> commit(const SuiteKey& suite, std::string_view value) = 0;
  virtual Result<Run> run(const SuiteKey& suite, std::string_view uuid) = 0;
  virtual Result<ProfileRow> profile(const SuiteKey& suite, std::string_view uuid) = 0;

  // `edit` gets what is stored, and must leave its name alone.
  virtual Result<Machine> edit_machine(const SuiteKey& suite, std::string_view name,
                                       const std::function<Status(Machine&)>& edit) = 0;
  virtual Result<OrConflict<Commit>> edit_commit(const SuiteKey& suite, std::string_view value,
                                                 const std::function<Status(Commit&)>& edit) = 0;

  // The rest is for RunStore and for backups.

  // Makes the suite, the machine and the commit if need be. After a conflict nothing has changed.
  virtual Result<OrConflict<Run>> add_run(const SuiteKey& suite, const NewRun& run) = 0;

  // Returns the profiles that it had.
  virtual Result<std::vector<ProfileRow>> remove_run(const SuiteKey& suite, std::string_view uuid) = 0;

  // These work across suites and tenants, where no two profiles share a UUID.
  virtual Result<ProfileRow> any_profile(std::string_view uuid) = 0;
  virtual Status scan_profiles(const std::function<Status(const ProfileRow&)>& visit) = 0;
  virtual Status set_packed_file(const ProfileRow& profile) = 0;

  // Decodes every row, and returns the number of runs.
  virtual Result<uint64_t> check() = 0;
};

}  // namespace ingle::runs
