// The tables of a data folder, each of which has a twin of the same name and columns in a cluster. Rows keep their
// ids, so all that refers to them stays true.
#pragma once

#include <string>
#include <vector>

#include "cluster/migrate/journal.h"

namespace ingle::cluster {

struct RowsPrint {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  uint64_t in_order = 0;      // A hash of the rows as they were read.
  uint64_t in_any_order = 0;  // One that another database gives too.
};

struct CopiedTable {
  struct Column {
    std::string name;
    bool is_integer = false;
  };

  std::string name;
  std::vector<Column> columns;
  bool names_files = false;  // Its rows are copied with their files, which get new names.
  RowsPrint print;           // In the folder.
};

// Reads all the rows of the folder. A table or a column that the cluster has no place for is refused.
Result<std::vector<CopiedTable>> survey_tables(sql::Database& folder, sql::Database& cluster);

// Told how many more bytes are done.
using Advance = std::function<void(uint64_t)>;

// Goes on after the rows that the cluster has already.
Status copy_rows(const CopiedTable& table, sql::Database& folder, Journal& journal, const Advance& advance);

// Fails unless the cluster has exactly the rows of the folder.
Status compare_rows(const CopiedTable& table, sql::Database& cluster, const Advance& advance);

// Makes the cluster give out ids after those that were copied.
Status advance_ids(sql::Connection& cluster);

// What the cluster holds, in words such as "profiles" and "tokens".
Result<std::vector<std::string>> kinds_of_data(sql::Connection& cluster);

// The objects that the rows named are swept away in time.
Status clear_tables(sql::Connection& cluster);

}  // namespace ingle::cluster
