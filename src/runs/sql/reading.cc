#include "runs/sql/reading.h"

#include <fmt/core.h>

#include "base/text.h"
#include "runs/limits.h"
#include "runs/values.h"
#include "sql/lasting.h"

namespace ingle::runs {
namespace {

using sql::Parameters;
using sql::Row;

// The starts of statements, each with the function that reads its rows. The first column is a list's place.
constexpr std::string_view kMachines = R"(
  SELECT id, name, tracked, fields,
    (SELECT submitted_ns FROM lnt_runs WHERE suite = m.suite AND machine = m.id ORDER BY id DESC LIMIT 1)
  FROM lnt_machines m WHERE suite = ?1)";

Result<Machine> machine_of(const Row& row) {
  INGLE_ASSIGN(Fields fields, decode_fields(row.bytes(3)));
  return Machine{std::string(row.bytes(1)), row.integer(2) != 0, std::move(fields), row.integer_or_null(4)};
}

std::string commits_by(std::string_view place) {
  return fmt::format("SELECT {}, value, ordinal, tag, fields FROM lnt_commits c WHERE suite = ?1", place);
}

Result<Commit> commit_of(const Row& row) {
  Commit commit{std::string(row.bytes(1)), row.integer_or_null(2)};
  if (row.integer_or_null(3)) commit.tag = std::string(row.bytes(3));
  INGLE_ASSIGN(commit.fields, decode_fields(row.bytes(4)));
  return commit;
}

// A cross join keeps SQLite to this order of the tables.
std::string runs_with(std::string_view parameters) {
  return fmt::format(R"(
    SELECT r.id, r.uuid, m.name, c.value, r.submitted_ns, {}, c.ordinal, r.tests, r.profiles
    FROM lnt_runs r CROSS JOIN lnt_machines m CROSS JOIN lnt_commits c
    WHERE m.id = r.machine AND c.id = r.commit_id AND r.suite = ?1)",
                     parameters);
}

Result<Run> run_of(const Row& row) {
  return Run{std::string(row.bytes(1)),
             std::string(row.bytes(2)),
             std::string(row.bytes(3)),
             row.integer(4),
             std::string(row.bytes(5)),
             row.integer_or_null(6),
             static_cast<uint64_t>(row.integer(7)),
             static_cast<uint64_t>(row.integer(8))};
}

constexpr std::string_view kProfiles = R"(
  SELECT p.uuid, test, r.uuid, form, file, first_byte, bytes, checksum, packed_file, packed_bytes
  FROM lnt_profiles p CROSS JOIN lnt_runs r WHERE r.id = p.run)";

Result<ProfileRow> profile_of(const Row& row) {
  const auto text = [&](int column) { return std::string(row.bytes(column)); };
  const auto number = [&](int column) { return static_cast<uint64_t>(row.integer(column)); };
  const BlobForm form = row.integer(3) == 0 ? BlobForm::kVersion2 : BlobForm::kGzippedJson;
  return ProfileRow{text(0), text(1), text(2), form, text(4), number(5), number(6), number(7), text(8), number(9)};
}

Result<Test> test_of(const Row& row) { return decode_test(row.bytes(1), row.bytes(2)); }

const char* lasting(std::string_view start, std::string_view rest) {
  return sql::lasting(std::string(start).append(rest));
}

template <class Item>
Result<std::vector<Item>> all_of(sql::Connection& db, const char* statement, Parameters parameters,
                                 Result<Item> (*read)(const Row&)) {
  std::vector<Item> items;
  INGLE_TRY(db.run(statement, parameters, [&](const Row& row) -> Status {
    INGLE_ASSIGN(items.emplace_back(), read(row));
    return {};
  }));
  return items;
}

// The one row that has `key` as ?2.
template <class Item>
Result<Item> one_of(const SuiteRows& suite, std::string_view kind, std::string_view key, const char* statement,
                    Result<Item> (*read)(const Row&)) {
  INGLE_ASSIGN(std::vector<Item> items, all_of(suite.db, statement, {suite.id, key}, read));
  if (items.empty()) return suite.lacks(kind, key);
  return std::move(items.front());
}

// The end of a statement that has the place as ?8, and the limit as ?9.
std::string paged_by(std::string_view place, const Paging& paging) {
  const std::string bound = paging.after ? fmt::format(" AND {} {} ?8", place, paging.descending ? '<' : '>') : "";
  return fmt::format("{} ORDER BY {}{} LIMIT ?9 + 1", bound, place, paging.descending ? " DESC" : "");
}

// Adds each row to the page, apart from the one that only shows that there are more.
template <class Item>
auto filling(Page<Item>& page, const Paging& paging, Result<Item> (*read)(const Row&)) {
  return [&page, &paging, read, last = int64_t{0}](const Row& row) mutable -> Status {
    if (page.items.size() == paging.limit) {
      page.next = last;
      return {};
    }
    last = row.integer(0);
    INGLE_ASSIGN(page.items.emplace_back(), read(row));
    return {};
  };
}

int64_t limit_of(const Paging& paging) { return static_cast<int64_t>(std::min<uint64_t>(paging.limit, INT32_MAX)); }

Result<int64_t> machine_if_named(const SuiteRows& suite, const std::string& name) {
  return name.empty() ? 0 : suite.machine_id(name);
}

Sample sample_of(const Test& test, size_t repetition, uint64_t& bytes) {
  Sample sample{test.name};
  bytes += test.name.size();
  for (const auto& [name, values] : test.metrics) {
    const Value& value = sample.metrics[name] = values[std::min(repetition, values.size() - 1)];
    const auto* text = std::get_if<std::string>(&value);
    bytes += sizeof value + name.size() + (text != nullptr ? text->size() : 0);
  }
  return sample;
}

}  // namespace

Result<std::vector<std::string>> read_tenants(sql::Connection& db) {
  std::vector<std::string> tenants;
  INGLE_TRY(db.run("SELECT DISTINCT tenant FROM lnt_suites ORDER BY tenant", {}, [&](const Row& row) {
    tenants.emplace_back(row.bytes(0));
    return Status();
  }));
  return tenants;
}

Result<std::vector<Suite>> read_suites(sql::Connection& db, std::string_view tenant) {
  std::vector<Suite> suites;
  INGLE_TRY(
      db.run("SELECT id, name FROM lnt_suites WHERE tenant = ? ORDER BY name", {tenant}, [&](const Row& row) -> Status {
        INGLE_ASSIGN(suites.emplace_back(), read_suite({db, row.integer(0), row.bytes(1)}));
        return {};
      }));
  return suites;
}

Result<Suite> read_suite(const SuiteRows& suite) {
  Suite found{std::string(suite.name)};
  const auto add = [&](const Row& row) {
    const int64_t kind = row.integer(0);
    (kind == kMetric         ? found.metrics
     : kind == kMachineField ? found.machine_fields
                             : found.commit_fields)
        .emplace_back(row.bytes(1));
    return Status();
  };
  INGLE_TRY(suite.db.run("SELECT kind, name FROM lnt_names WHERE suite = ? AND kind < ? ORDER BY kind, name",
                         {suite.id, int64_t{kTestName}}, add));
  return found;
}

Result<std::vector<Machine>> read_machines(const SuiteRows& suite, std::string_view search) {
  return all_of(suite.db, lasting(kMachines, " AND instr(words, ?2) > 0 ORDER BY name"), {suite.id, to_lower(search)},
                machine_of);
}

Result<Machine> read_machine(const SuiteRows& suite, std::string_view name) {
  return one_of(suite, "machine", name, lasting(kMachines, " AND name = ?2"), machine_of);
}

Result<Page<Commit>> read_commits(const SuiteRows& suite, const CommitFilter& filter, const Paging& paging) {
  INGLE_ASSIGN(const int64_t machine, machine_if_named(suite, filter.machine));
  // The + keeps SQLite from going through all the runs of the machine for each commit.
  const std::string runs = fmt::format("EXISTS (SELECT 1 FROM lnt_runs WHERE suite = ?1 AND commit_id = c.id{}",
                                       filter.machine.empty() ? "" : " AND +machine = ?2");
  std::string rest = filter.by_ordinal ? " AND ordinal IS NOT NULL" : "";
  if (!filter.machine.empty()) rest += fmt::format(" AND {})", runs);
  if (filter.has_profiles) rest += fmt::format(" AND {}{} AND profiles > 0)", *filter.has_profiles ? "" : "NOT ", runs);
  if (!filter.search.empty()) rest += " AND instr(words, ?3) > 0";
  const std::string_view place = filter.by_ordinal ? "ordinal" : "id";
  constexpr auto kUnused = std::nullopt;
  Page<Commit> page;
  INGLE_TRY(suite.db.run(lasting(commits_by(place), rest + paged_by(place, paging)),
                         {suite.id, machine, to_lower(filter.search), kUnused, kUnused, kUnused, kUnused,
                          or_null(paging.after), limit_of(paging)},
                         filling(page, paging, commit_of)));
  return page;
}

Result<Commit> read_commit(const SuiteRows& suite, std::string_view value) {
  return one_of(suite, "commit", value, lasting(commits_by("id"), " AND value = ?2"), commit_of);
}

Result<Page<Run>> read_runs(const SuiteRows& suite, const RunFilter& filter, const Paging& paging) {
  INGLE_ASSIGN(const int64_t machine, machine_if_named(suite, filter.machine));
  std::string rest;
  if (!filter.machine.empty()) rest += filter.commit.empty() ? " AND r.machine = ?2" : " AND +r.machine = ?2";
  if (!filter.commit.empty()) rest += " AND r.commit_id = (SELECT id FROM lnt_commits WHERE suite = ?1 AND value = ?3)";
  if (!filter.search.empty())
    rest += " AND (instr(m.words, ?4) > 0 OR instr(c.words, ?4) > 0 OR instr(r.uuid, ?4) = 1)";
  if (filter.after) rest += " AND r.submitted_ns > ?5";
  if (filter.before) rest += " AND r.submitted_ns < ?6";
  if (filter.has_profiles) rest += " AND (r.profiles > 0) = (?7 != 0)";
  Page<Run> page;
  INGLE_TRY(suite.db.run(
      lasting(runs_with("NULL"), rest + paged_by("r.id", paging)),
      {suite.id, machine, filter.commit, to_lower(filter.search), or_null(filter.after), or_null(filter.before),
       int64_t{filter.has_profiles.value_or(false)}, or_null(paging.after), limit_of(paging)},
      filling(page, paging, run_of)));
  return page;
}

Result<Run> read_run(const SuiteRows& suite, std::string_view uuid) {
  return one_of(suite, "run", to_lower(uuid), lasting(runs_with("r.parameters"), " AND r.uuid = ?2"), run_of);
}

Result<std::vector<Test>> read_run_tests(const SuiteRows& suite, std::string_view run_uuid) {
  INGLE_ASSIGN(const int64_t run, suite.run_id(run_uuid));
  return all_of(suite.db, "SELECT last_sample, name, metrics FROM lnt_tests WHERE run = ? ORDER BY last_sample", {run},
                test_of);
}

Result<Page<Sample>> read_samples(const SuiteRows& suite, std::string_view run_uuid, std::string_view test,
                                  const Paging& paging) {
  INGLE_ASSIGN(const int64_t run, suite.run_id(run_uuid));
  INGLE_ASSIGN(const auto known, suite.db.integer("SELECT 1 FROM lnt_names WHERE suite = ? AND kind = ? AND name = ?",
                                                  {suite.id, int64_t{kTestName}, test}));
  if (!test.empty() && !known) return suite.lacks("test", test);
  Page<Sample> page;
  int64_t last = std::max<int64_t>(paging.after.value_or(0), 0);
  uint64_t bytes = 0;
  const auto add = [&](const Row& row) -> Status {
    if (page.next) return {};
    INGLE_ASSIGN(const Test found, test_of(row));
    const int64_t before_it = row.integer(0) - static_cast<int64_t>(found.repetitions());
    for (last = std::max(last, before_it); last < row.integer(0) && !page.next;) {
      if (page.items.size() == paging.limit || bytes > kSamplePageBytes) {
        page.next = last;
      } else {
        page.items.push_back(sample_of(found, last++ - before_it, bytes));
      }
    }
    return {};
  };
  INGLE_TRY(suite.db.run(R"(SELECT last_sample, name, metrics FROM lnt_tests
                            WHERE run = ?1 AND last_sample > ?2 AND (length(?3) = 0 OR name = ?3)
                            ORDER BY last_sample LIMIT ?4 + 1)",
                         {run, last, test, limit_of(paging)}, add));
  return page;
}

Result<std::vector<ProfileRow>> read_profiles(const SuiteRows& suite, std::string_view run_uuid) {
  INGLE_ASSIGN(const int64_t run, suite.run_id(run_uuid));
  return all_of(suite.db, lasting(kProfiles, " AND p.run = ? ORDER BY test"), {run}, profile_of);
}

Result<ProfileRow> read_profile_row(sql::Connection& db, std::string_view uuid, const SuiteRows* suite) {
  if (suite != nullptr) {
    return one_of(*suite, "profile", to_lower(uuid), lasting(kProfiles, " AND r.suite = ?1 AND p.uuid = ?2"),
                  profile_of);
  }
  INGLE_ASSIGN(std::vector<ProfileRow> rows,
               all_of(db, lasting(kProfiles, " AND p.uuid = ?"), {to_lower(uuid)}, profile_of));
  if (rows.empty()) return fail(kNotStored, fmt::format("profile {} has been deleted", printable(uuid)));
  return std::move(rows.front());
}

Status scan_profile_rows(sql::Connection& db, const std::function<Status(const ProfileRow&)>& visit) {
  return db.run(lasting(kProfiles, ""), {}, [&](const Row& row) -> Status {
    INGLE_ASSIGN(const ProfileRow profile, profile_of(row));
    return visit(profile);
  });
}

Result<uint64_t> check_rows(sql::Connection& db) {
  const auto check_fields = [](const Row& row) -> Status {
    INGLE_TRY(decode_fields(row.bytes(0)));
    return {};
  };
  const auto check_test = [](const Row& row) -> Status {
    INGLE_TRY(test_of(row));
    return {};
  };
  INGLE_TRY(db.run("SELECT fields FROM lnt_machines UNION ALL SELECT fields FROM lnt_commits", {}, check_fields));
  INGLE_TRY(db.run("SELECT last_sample, name, metrics FROM lnt_tests", {}, check_test));
  INGLE_ASSIGN(const auto partial, db.integer(R"(
    SELECT 1 FROM lnt_runs r WHERE tests != (SELECT count(*) FROM lnt_tests WHERE run = r.id)
      OR profiles != (SELECT count(*) FROM lnt_profiles WHERE run = r.id)
      OR NOT EXISTS (SELECT 1 FROM lnt_machines WHERE id = r.machine)
      OR NOT EXISTS (SELECT 1 FROM lnt_commits WHERE id = r.commit_id) LIMIT 1)"));
  if (partial) return fail(Fault::kInternal, "a run lacks some of its rows; restore a backup");
  INGLE_ASSIGN(const auto runs, db.integer("SELECT count(*) FROM lnt_runs"));
  return runs.value_or(0);
}

}  // namespace ingle::runs
