// Parameters and rows in PostgreSQL's binary form.
#pragma once

#include <libpq-fe.h>

#include <vector>

#include "sql/connection.h"

namespace ingle::sql {

// A copy of a statement's parameters.
class Arguments {
 public:
  explicit Arguments(Parameters parameters);

  // A letter for each: i for an integer, b for bytes and n for null. A statement is prepared once for each of these.
  const std::string& kinds() const { return kinds_; }
  size_t bytes() const { return bytes_.size(); }

  // These return what libpq does.
  int send_prepare(PGconn* connection, const std::string& name, std::string_view sql) const;
  int send_execute(PGconn* connection, const std::string& name) const;

 private:
  std::string kinds_;
  std::string bytes_;
  std::vector<int> sizes_;
};

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* answer, int row) : answer_(answer), row_(row) {}

  bool is_null(int column) const override { return PQgetisnull(answer_, row_, column) != 0; }
  int64_t integer(int column) const override;
  std::string_view bytes(int column) const override;

 private:
  const PGresult* answer_;
  int row_;
};

}  // namespace ingle::sql
