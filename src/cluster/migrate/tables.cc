#include "cluster/migrate/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/varint.h"
#include "sql/lasting.h"

namespace ingle::cluster {
namespace {

struct DataTable {
  std::string_view name;
  std::string_view holds;  // Empty if it goes with another.
  bool names_files = false;
};

// Only a cluster has `binaries`. Of `marks` the horizon alone is copied, and on its own.
constexpr DataTable kDataTables[] = {
    {"trees", "profiles"},
    {"segments"},
    {"head"},
    {"packs", "", true},
    {"pins", "pins"},
    {"archive", "an archive"},
    {"tokens", "tokens"},
    {"lnt_suites", "LNT runs"},
    {"lnt_names"},
    {"lnt_machines"},
    {"lnt_commits"},
    {"lnt_runs"},
    {"lnt_tests"},
    {"lnt_profiles", "", true},
    {"finding_searches"},
    {"findings", "findings"},
    {"binaries", "binaries", true},
};

constexpr size_t kMostColumns = 24;

// Of one transaction, which is the most work that a kill can undo.
constexpr uint64_t kBatchRows = 5000;
constexpr uint64_t kBatchBytes = 16 * kMiB;

Result<std::vector<std::string>> texts_of(sql::Connection& db, const char* statement, sql::Parameters parameters = {}) {
  std::vector<std::string> texts;
  INGLE_TRY(db.run(statement, parameters, [&](const sql::Row& row) {
    texts.emplace_back(row.bytes(0));
    return Status();
  }));
  return texts;
}

Failure unknown(const sql::Connection& folder, std::string_view what) {
  return fail(Fault::kBadInput,
              fmt::format("{} has {}, which this ingle cannot copy; use a newer one", folder.place(), what));
}

// The names are taken from the cluster, so none that a file has made up gets into a statement.
Result<std::vector<CopiedTable::Column>> columns_of(const std::string& table, sql::Connection& folder,
                                                    sql::Connection& cluster) {
  constexpr const char* kOfCluster = R"(
      SELECT attname::text, atttypid = 'bigint'::regtype FROM pg_attribute
      WHERE attrelid = convert_from(?, 'UTF8')::regclass AND attnum > 0 AND NOT attisdropped)";
  std::map<std::string, bool> known;
  INGLE_TRY(cluster.run(kOfCluster, {table}, [&](const sql::Row& row) {
    known.emplace(row.bytes(0), row.integer(1) != 0);
    return Status();
  }));
  INGLE_ASSIGN(const auto names, texts_of(folder, "SELECT name FROM pragma_table_info(CAST(? AS TEXT))", {table}));
  std::vector<CopiedTable::Column> columns;
  for (const std::string& name : names) {
    if (!known.contains(name) || columns.size() == kMostColumns)
      return unknown(folder, fmt::format("a column {} in its table {}", in_quotes(name), table));
    columns.push_back({name, known[name]});
  }
  return columns;
}

std::string column_list(const CopiedTable& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const CopiedTable::Column& column : table.columns) names.push_back('"' + column.name + '"');
  return join(names, ", ");
}

// SQLite then goes by the table's own key, so in the same order each time.
Status scan(const CopiedTable& table, sql::Connection& db, const sql::Visitor& visit) {
  const std::string select =
      fmt::format("SELECT {} FROM {} {}", column_list(table), table.name, db.by_dialect("NOT INDEXED", ""));
  return db.run(sql::lasting(select), {}, visit);
}

uint64_t size_of(const CopiedTable& table, const sql::Row& row) {
  uint64_t bytes = 0;
  for (int i = 0; i < std::ssize(table.columns); ++i) bytes += table.columns[i].is_integer ? 8 : row.bytes(i).size();
  return bytes;
}

Result<RowsPrint> print_of(const CopiedTable& table, sql::Connection& db, const Advance& advance = {}) {
  RowsPrint print;
  std::string words;
  INGLE_TRY(scan(table, db, [&](const sql::Row& row) {
    words.clear();
    for (int i = 0; i < std::ssize(table.columns); ++i) {
      words += row.is_null(i) ? 'n' : 'v';
      append_varint(words, table.columns[i].is_integer ? row.integer(i) : fingerprint(row.bytes(i)));
    }
    print.in_any_order += fingerprint(words);
    append_varint(words, print.in_order);
    print.in_order = fingerprint(words);
    ++print.rows;
    const uint64_t bytes = size_of(table, row);
    print.bytes += bytes;
    if (advance) advance(bytes);
    return Status();
  }));
  return print;
}

// PostgreSQL passes over the parameters that the statement does not use.
template <size_t... kIndex>
Status insert(sql::Connection& db, const char* statement, const CopiedTable& table, const sql::Row& row,
              std::index_sequence<kIndex...> /*all*/) {
  const auto value = [&](int i) -> sql::Parameter {
    if (i >= std::ssize(table.columns) || row.is_null(i)) return std::nullopt;
    return table.columns[i].is_integer ? sql::Parameter(row.integer(i)) : row.bytes(i);
  };
  return db.queue(statement, {value(kIndex)...});
}

Result<uint64_t> count_rows(const CopiedTable& table, Journal& journal) {
  INGLE_ASSIGN(const sql::Lent db, journal.write());
  INGLE_TRY(db->script("SET LOCAL statement_timeout = 0"));
  INGLE_ASSIGN(const auto count, db->integer(sql::lasting("SELECT count(*) FROM " + table.name)));
  return count.value_or(0);
}

}  // namespace

Result<std::vector<CopiedTable>> survey_tables(sql::Database& folder, sql::Database& cluster) {
  constexpr const char* kTables = R"(
      SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name != 'marks'
      ORDER BY name)";
  INGLE_ASSIGN(const sql::Lent from, folder.read());
  INGLE_ASSIGN(const sql::Lent to, cluster.connect());
  INGLE_ASSIGN(const std::vector<std::string> names, texts_of(*from, kTables));
  std::vector<CopiedTable> tables;
  for (const std::string& name : names) {
    const auto* known = std::find_if(std::begin(kDataTables), std::end(kDataTables),
                                     [&](const DataTable& table) { return table.name == name; });
    if (known == std::end(kDataTables)) return unknown(*from, "a table " + in_quotes(name));
    CopiedTable& table = tables.emplace_back(CopiedTable{.name = name, .names_files = known->names_files});
    INGLE_ASSIGN(table.columns, columns_of(name, *from, *to));
    INGLE_ASSIGN(table.print, print_of(table, *from));
  }
  return tables;
}

Status copy_rows(const CopiedTable& table, sql::Database& folder, Journal& journal, const Advance& advance) {
  const char* statement = sql::lasting(fmt::format("INSERT INTO {} ({}) VALUES ({})", table.name, column_list(table),
                                                   join(std::vector<std::string>(table.columns.size(), "?"), ", ")));
  INGLE_ASSIGN(const uint64_t copied_before, count_rows(table, journal));
  INGLE_ASSIGN(const sql::Lent from, folder.read());
  sql::Lent batch;
  uint64_t rows = 0;
  uint64_t batch_bytes = 0;
  const auto copy = [&](const sql::Row& row) -> Status {
    const uint64_t bytes = size_of(table, row);
    advance(bytes);
    if (++rows <= copied_before) return {};
    if (!batch) {
      INGLE_ASSIGN(batch, journal.write());
      batch_bytes = 0;
    }
    INGLE_TRY(insert(*batch, statement, table, row, std::make_index_sequence<kMostColumns>()));
    batch_bytes += bytes;
    return rows % kBatchRows != 0 && batch_bytes < kBatchBytes ? Status() : std::exchange(batch, nullptr)->commit();
  };
  INGLE_TRY(scan(table, *from, copy));
  return batch ? batch->commit() : Status();
}

Status compare_rows(const CopiedTable& table, sql::Database& cluster, const Advance& advance) {
  INGLE_ASSIGN(const sql::Lent db, cluster.read());
  INGLE_TRY(db->script("SET LOCAL statement_timeout = 0"));
  INGLE_ASSIGN(const RowsPrint print, print_of(table, *db, advance));
  if (print.rows == table.print.rows && print.in_any_order == table.print.in_any_order) return {};
  return fail(Fault::kCheckFailed, fmt::format("the {} rows of the cluster's table {} are not the {} of the folder's",
                                               print.rows, table.name, table.print.rows));
}

Status advance_ids(sql::Connection& cluster) {
  constexpr const char* kIdentity = R"(
      SELECT attname::text FROM pg_attribute WHERE attrelid = convert_from(?, 'UTF8')::regclass AND attidentity != '')";
  for (const DataTable& table : kDataTables) {
    INGLE_ASSIGN(const std::vector<std::string> columns, texts_of(cluster, kIdentity, {table.name}));
    for (const std::string& column : columns) {
      const std::string advance = fmt::format(
          "SELECT setval(counter, greatest(nextval(counter), (SELECT max({1}) FROM {0}))) "
          "FROM pg_get_serial_sequence('{0}', '{1}') counter",
          table.name, column);
      INGLE_TRY(cluster.script(advance.c_str()));
    }
  }
  return {};
}

Result<std::vector<std::string>> kinds_of_data(sql::Connection& cluster) {
  std::vector<std::string> kinds;
  for (const DataTable& table : kDataTables) {
    if (table.holds.empty()) continue;
    INGLE_ASSIGN(const auto any, cluster.integer(sql::lasting(fmt::format("SELECT 1 FROM {} LIMIT 1", table.name))));
    if (any) kinds.emplace_back(table.holds);
  }
  return kinds;
}

// TRUNCATE would pass by the triggers that count the uses of objects.
Status clear_tables(sql::Connection& cluster) {
  std::string script = R"(
      DELETE FROM marks WHERE name = 'horizon';
      UPDATE bucket SET binaries_edition = convert_to(md5(random()::text), 'UTF8');)";
  for (const DataTable& table : kDataTables)
    script += fmt::format("{} {};", table.names_files ? "DELETE FROM" : "TRUNCATE", table.name);
  return cluster.script(script.c_str());
}

}  // namespace ingle::cluster
