#include "runs/sql/tables.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle::runs {

Result<SuiteRows> SuiteRows::find(sql::Connection& db, const SuiteKey& key) {
  INGLE_ASSIGN(const auto id,
               db.integer("SELECT id FROM lnt_suites WHERE tenant = ? AND name = ?", {key.tenant, key.name}));
  if (!id) return fail(kNotStored, fmt::format("there is no suite {}; its first run makes it", in_quotes(key.name)));
  return SuiteRows{db, *id, key.name};
}

Failure SuiteRows::lacks(std::string_view kind, std::string_view what) const {
  return fail(kNotStored, fmt::format("suite {} has no {} {}", in_quotes(name), kind, in_quotes(what)));
}

Result<int64_t> SuiteRows::machine_id(std::string_view machine) const {
  INGLE_ASSIGN(const auto found, db.integer("SELECT id FROM lnt_machines WHERE suite = ? AND name = ?", {id, machine}));
  if (!found) return lacks("machine", machine);
  return *found;
}

Result<int64_t> SuiteRows::run_id(std::string_view uuid) const {
  INGLE_ASSIGN(const auto found,
               db.integer("SELECT id FROM lnt_runs WHERE suite = ? AND uuid = ?", {id, to_lower(uuid)}));
  if (!found) return lacks("run", uuid);
  return *found;
}

}  // namespace ingle::runs
