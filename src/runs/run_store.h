#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/metrics.h"
#include "lnt/model.h"
#include "runs/catalog.h"
#include "runs/turns.h"
#include "store/shelf.h"

namespace ingle::runs {

class BlobFiles;
class ProfileCache;

// Where the bytes of runs are.
struct Backend {
  std::unique_ptr<Catalog> catalog;
  std::unique_ptr<Shelf> shelf;
};

// Keeps LNT's runs and their profiles. Thread-safe. What is not there is a kNotStored failure, and a blob that cannot
// be read a kInternal one that names the profile and the section.
//
//   INGLE_ASSIGN(const ProfileRow profile, store.catalog().profile({"nts"}, uuid));
//   INGLE_ASSIGN(const auto index, store.index(profile));
//   INGLE_ASSIGN(const lnt::Code code, store.code(profile, index->functions[0].name));
class RunStore {
 public:
  RunStore(Backend backend, const Clock& clock, Metrics& metrics);
  ~RunStore();

  // Suites, machines, commits, runs, their tests and the rows of their profiles. It reads no blob.
  Catalog& catalog() { return *backend_.catalog; }

  // `json` is the body of LNT's submission. Stores all of it or nothing, and returns when it is on disk.
  Result<OrConflict<Run>> submit(const SuiteKey& suite, std::string_view json);

  // With its tests and profiles. Its machine and commit stay.
  Status remove(const SuiteKey& suite, std::string_view run_uuid);

  // As it was submitted.
  Result<std::string> blob(const ProfileRow& profile);

  // Expands nothing.
  Result<std::shared_ptr<const lnt::Index>> index(const ProfileRow& profile);

  // The first call for a profile expands its blob and keeps it re-packed. Later ones read one function.
  // The result has the profile's format, totals and units, and this one function.
  Result<lnt::Document> function(const ProfileRow& profile, std::string_view name);
  Result<lnt::Code> code(const ProfileRow& profile, std::string_view name);

 private:
  Backend backend_;
  const Clock& clock_;
  std::unique_ptr<BlobFiles> files_;
  std::unique_ptr<ProfileCache> cache_;
  Turns parsing_;
};

}  // namespace ingle::runs
