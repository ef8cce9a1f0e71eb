#include "sql/postgres/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/hash.h"
#include "base/limits.h"
#include "base/varint.h"

namespace ingle::sql {
namespace {

constexpr size_t kMostQueued = 1024;
constexpr size_t kMostQueuedBytes = 4 * kMiB;

constexpr std::string_view kLockNotAvailable = "55P03";

// - A commit must be on disk before it is acknowledged. Settings that wait for standbys too are left as they are.
// - Every statement has an index. Planning it once saves time, but the head is often empty just then, and a plan that
//   reads the whole table would stay while it fills.
// - The keep-alives end the sessions of a node whose machine is gone.
constexpr const char* kSessionSettings = R"(
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
  SET default_transaction_isolation = 'read committed';
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET enable_bitmapscan = off;
  SET jit = off;
  SET tcp_keepalives_idle = 30;
  SET tcp_keepalives_interval = 5;
  SET tcp_keepalives_count = 3;
)";

// PostgreSQL ends a silent transaction only between round trips. A node that was paused in the middle of one keeps its
// locks, so whoever has waited for a lock in vain ends such sessions: our own, on our tables, and only writers.
constexpr const char* kEndStuckWriters = R"(
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE datname = current_database() AND usename = current_user
    AND application_name = current_setting('application_name') AND wait_event IN ('ClientRead', 'ClientWrite')
    AND state_change < now() - current_setting('idle_in_transaction_session_timeout')::interval
    AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'ingle_schema'::regclass)
    AND pid IN (SELECT pid FROM pg_locks WHERE granted AND locktype IN ('advisory', 'transactionid')))";

Nanos milliseconds(Nanos length) { return std::max<Nanos>(length / kMillisecond, 1); }

}  // namespace

Result<std::unique_ptr<PostgresConnection>> PostgresConnection::open(const PostgresSettings& settings) {
  INGLE_ASSIGN(Wire wire, Wire::connect(settings.url, settings.timeout / 3, settings.timeout));
  std::unique_ptr<PostgresConnection> connection(new PostgresConnection(std::move(wire), settings.timeout));
  INGLE_TRY(connection->set_up());
  return connection;
}

// Who waits for a lock outlasts a paused holder.
Status PostgresConnection::set_up() {
  const std::string settings = fmt::format(
      "{} SET idle_in_transaction_session_timeout = {}; SET lock_timeout = {}; SET statement_timeout = {}",
      kSessionSettings, milliseconds(timeout_ * 3 / 5), milliseconds(timeout_ * 4 / 5), milliseconds(timeout_ * 4));
  INGLE_TRY(script(settings.c_str()));
  return run("SELECT current_schema(), pg_postmaster_start_time()", {}, [&](const Row& row) -> Status {
    if (row.is_null(0)) return fail(Fault::kUnavailable, place() + " has no schema that the search_path names");
    schema_ = row.bytes(0);
    era_ = fingerprint(row.bytes(1));
    return {};
  });
}

Status PostgresConnection::note_tables(int64_t identity) {
  if (!tables_) era_ += static_cast<uint64_t>(tables_.emplace(identity));
  if (tables_ != identity) return wire_.lose("its tables have been replaced");
  return {};
}

Status PostgresConnection::be_patient(Nanos length) {
  wire_.set_timeout(length);
  return script(
      fmt::format("SET LOCAL lock_timeout = {0}; SET LOCAL statement_timeout = {0}", milliseconds(length)).c_str());
}

// A pipeline takes only single statements.
Status PostgresConnection::script(const char* sql) {
  INGLE_TRY(wait());
  INGLE_TRY(clear_wire());
  INGLE_TRY(wire_.sent(PQexitPipelineMode(wire_.get())));
  INGLE_TRY(wire_.sent(PQsendQuery(wire_.get(), sql)));
  Status status;
  while (true) {
    INGLE_ASSIGN(const Answer answer, wire_.receive());
    if (!answer) return status;
    if (PQresultStatus(answer.get()) == PGRES_FATAL_ERROR) status = wire_.refusal(answer.get());
  }
}

Status PostgresConnection::run(const char* sql, Parameters parameters, const Visitor& visit) {
  INGLE_TRY(queue(sql, parameters, visit));
  return wait();
}

// A transaction that is busy queueing must not seem silent.
Status PostgresConnection::queue(const char* sql, Parameters parameters, const Visitor& visit) {
  if (queued_.empty() && PQtransactionStatus(wire_.get()) == PQTRANS_IDLE) last_answer_ = steady_now();
  queued_.push_back({sql, Arguments(parameters), visit});
  queued_bytes_ += queued_.back().arguments.bytes();
  const bool is_due =
      queued_.size() >= kMostQueued || queued_bytes_ >= kMostQueuedBytes || steady_now() - last_answer_ > timeout_ / 10;
  return is_due ? wait() : Status();
}

Status PostgresConnection::wait() {
  if (queued_.empty()) return {};
  Exchange exchange;
  // What is left on the wire, after a loss or when memory has run out, would be taken for the next one's replies.
  const std::unique_ptr<Exchange, std::function<void(Exchange*)>> guard(&exchange, [this](Exchange* left) {
    if (on_wire_ != left) return;
    on_wire_ = nullptr;
    wire_.lose("an answer was left unread");
  });
  INGLE_TRY(clear_wire());
  on_wire_ = &exchange;
  INGLE_TRY(send(exchange.commands));
  Status status;
  while (true) {
    Reply reply;
    if (on_wire_ == &exchange) {
      INGLE_ASSIGN(reply, receive(exchange));
    } else if (!exchange.set_aside.empty()) {
      reply = std::move(exchange.set_aside.front());
      exchange.set_aside.pop_front();
    }
    if (!reply.answer) return status;
    Status taken = take_reply(exchange.commands[reply.command], reply.answer.get(), status.has_value());
    if (status) status = std::move(taken);
  }
}

Status PostgresConnection::send(std::vector<Command>& commands) {
  queued_bytes_ = 0;
  std::vector<Queued> statements = std::exchange(queued_, {});
  INGLE_TRY(wire_.sent(PQenterPipelineMode(wire_.get())));
  for (Queued& statement : statements) {
    const auto [entry, is_new] = names_.try_emplace({statement.sql, statement.arguments.kinds()});
    if (is_new) {
      entry->second = fmt::format("s{}", next_name_++);
      INGLE_TRY(wire_.sent(statement.arguments.send_prepare(wire_.get(), entry->second, statement.sql)));
      commands.push_back({.prepares = entry->first});
    }
    INGLE_TRY(wire_.sent(statement.arguments.send_execute(wire_.get(), entry->second)));
    commands.push_back({.visit = std::move(statement.visit)});
  }
  return wire_.sent(PQpipelineSync(wire_.get()));
}

Result<PostgresConnection::Reply> PostgresConnection::receive(Exchange& exchange) {
  while (exchange.next < exchange.commands.size()) {
    if (!std::exchange(exchange.next_has_begun, true) && exchange.commands[exchange.next].visit)
      PQsetSingleRowMode(wire_.get());
    INGLE_ASSIGN(Answer answer, wire_.receive());
    if (answer) return Reply{exchange.next, std::move(answer)};
    ++exchange.next;
    exchange.next_has_begun = false;
  }
  // Outside a transaction, the commit comes only now, and may still fail.
  INGLE_ASSIGN(const Answer end, wire_.receive());
  if (PQresultStatus(end.get()) != PGRES_PIPELINE_SYNC) return wire_.lose("the end of its answer is missing");
  on_wire_ = nullptr;
  last_answer_ = steady_now();
  return Reply();
}

Status PostgresConnection::take_reply(const Command& command, PGresult* answer, bool may_visit) {
  const ExecStatusType kind = PQresultStatus(answer);
  if (kind != PGRES_COMMAND_OK && kind != PGRES_SINGLE_TUPLE && kind != PGRES_TUPLES_OK) {
    if (command.prepares) names_.erase(*command.prepares);
    if (kind == PGRES_PIPELINE_ABORTED) return {};  // The failure before it is reported.
    const char* state = PQresultErrorField(answer, PG_DIAG_SQLSTATE);
    was_locked_out_ |= state != nullptr && state == kLockNotAvailable;
    return wire_.refusal(answer);
  }
  if (kind != PGRES_SINGLE_TUPLE) changed_rows_ = std::strtoll(PQcmdTuples(answer), nullptr, 10);
  for (int row = 0; may_visit && command.visit && row < PQntuples(answer); ++row)
    INGLE_TRY(command.visit(PostgresRow(answer, row)));
  return {};
}

// For a visitor that runs a statement: the rest of the rows that it is visiting have to wait in memory.
Status PostgresConnection::clear_wire() {
  while (on_wire_ != nullptr) {
    Exchange& outer = *on_wire_;
    INGLE_ASSIGN(outer.set_aside.emplace_back(), receive(outer));
  }
  return {};
}

Status PostgresConnection::lock(std::initializer_list<std::string_view> name) {
  std::string key = schema_ + '\0';
  for (const std::string_view part : name) append_sized_bytes(key, part);
  return queue("SELECT pg_advisory_xact_lock(?)", {static_cast<int64_t>(fingerprint(key))});
}

Status PostgresConnection::commit() {
  // A visitor may yet object.
  if (std::any_of(queued_.begin(), queued_.end(), [](const Queued& queued) { return queued.visit != nullptr; }))
    INGLE_TRY(wait());
  // PostgreSQL would undo it, and report no error.
  if (PQtransactionStatus(wire_.get()) == PQTRANS_INERROR)
    return fail(Fault::kUnavailable, fmt::format("cannot use {}: a statement of the transaction has failed", place()));
  return run("COMMIT", {});
}

bool PostgresConnection::reset() {
  queued_.clear();
  queued_bytes_ = 0;
  wire_.set_timeout(timeout_);
  if (PQtransactionStatus(wire_.get()) != PQTRANS_IDLE && !run("ROLLBACK", {})) return false;
  return !std::exchange(was_locked_out_, false) || run(kEndStuckWriters, {});
}

}  // namespace ingle::sql
