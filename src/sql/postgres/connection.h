#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sql/postgres.h"
#include "sql/postgres/values.h"
#include "sql/postgres/wire.h"

namespace ingle::sql {

// Statements are queued here, and sent together through libpq's pipeline: one round trip for each wait().
class PostgresConnection final : public Connection {
 public:
  static Result<std::unique_ptr<PostgresConnection>> open(const PostgresSettings& settings);

  Dialect dialect() const override { return Dialect::kPostgres; }
  Status script(const char* sql) override;
  Status run(const char* sql, Parameters parameters, const Visitor& visit = {}) override;
  Status queue(const char* sql, Parameters parameters, const Visitor& visit = {}) override;
  Status wait() override;
  int64_t changed_rows() const override { return changed_rows_; }
  Status lock(std::initializer_list<std::string_view> name) override;
  Status commit() override;
  uint64_t era() const override { return era_; }
  const std::string& place() const override { return wire_.place(); }

  // Makes the tables' identity a part of the era. If they were others before, the connection is given up.
  Status note_tables(int64_t identity);

  // Lets the open transaction wait and work for that long.
  Status be_patient(Nanos length);

  // Undoes what was not committed. Returns whether the connection can be used again.
  bool reset();
  bool seems_alive() { return wire_.seems_alive(); }

 private:
  using StatementKey = std::pair<const char*, std::string>;  // With the kinds of its parameters.

  struct Queued {
    const char* sql;
    Arguments arguments;
    Visitor visit;
  };

  // What was sent: to prepare a statement, or to run one.
  struct Command {
    std::optional<StatementKey> prepares;
    Visitor visit;
  };

  struct Reply {
    size_t command = 0;
    Answer answer;  // Null after the last of all.
  };

  // One round trip.
  struct Exchange {
    std::vector<Command> commands;
    size_t next = 0;  // The command that the wire is at.
    bool next_has_begun = false;
    std::deque<Reply> set_aside;  // Taken off the wire early, since a visitor needed it.
  };

  PostgresConnection(Wire wire, Nanos timeout) : wire_(std::move(wire)), timeout_(timeout) {}
  Status set_up();
  Status send(std::vector<Command>& commands);
  Result<Reply> receive(Exchange& exchange);
  Status take_reply(const Command& command, PGresult* answer, bool may_visit);
  Status clear_wire();

  Wire wire_;
  Nanos timeout_;
  std::string schema_;  // Locks are of the whole database, which may hold several clusters.
  uint64_t era_ = 0;
  std::optional<int64_t> tables_;
  std::map<StatementKey, std::string> names_;
  uint64_t next_name_ = 0;
  std::vector<Queued> queued_;
  size_t queued_bytes_ = 0;
  Nanos last_answer_ = 0;        // Or when it was lent.
  Exchange* on_wire_ = nullptr;  // Whose replies are still to be read.
  int64_t changed_rows_ = 0;
  bool was_locked_out_ = false;
};

}  // namespace ingle::sql
