// The tables of runs in head.db, and what reading and changing them share. docs/storage.md describes them.
#pragma once

#include <string>
#include <string_view>

#include "runs/run.h"
#include "store/sqlite/connection.h"

namespace ingle::runs {

// Of a row of lnt_names.
enum NameKind : int64_t { kMetric, kMachineField, kCommitField, kTestName };

Result<bool> has_tables(sqlite::Connection& db);
Status make_tables(sqlite::Connection& db);

template <class T>
sqlite::Parameter or_null(const std::optional<T>& maybe) {
  return maybe ? sqlite::Parameter(*maybe) : std::nullopt;
}

// A suite within a transaction.
struct SuiteRows {
  sqlite::Connection& db;
  int64_t id;
  std::string_view name;

  static Result<SuiteRows> find(sqlite::Connection& db, const SuiteKey& key);

  // kNotStored: `suite "nts" has no run "..."`.
  Failure lacks(std::string_view kind, std::string_view what) const;

  Result<int64_t> machine_id(std::string_view machine) const;
  Result<int64_t> run_id(std::string_view uuid) const;
};

}  // namespace ingle::runs
