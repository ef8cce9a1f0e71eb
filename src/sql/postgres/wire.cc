#include "sql/postgres/wire.h"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/text.h"

namespace ingle::sql {
namespace {

// TLS may hold input that it has read and poll() cannot see, so it is asked this often.
constexpr Nanos kLookIntoTlsEvery = 20 * kMillisecond;

// libpq would take the rest of such a password for a host or a database, and name that in its messages.
bool has_stray_at_sign(std::string_view url) {
  if (!url.starts_with("postgres://") && !url.starts_with("postgresql://")) return false;
  url.remove_prefix(url.find("//") + 2);
  const size_t after_user = url.find_first_of("@/");
  if (after_user == std::string_view::npos) return false;
  url.remove_prefix(after_user + 1);
  return url.substr(0, url.find('?')).find('@') != std::string_view::npos;
}

// In a URL that has lost its @HOST, as a shell cuts one at an &, the password stands where the port would.
bool has_wrong_port(const PQconninfoOption* options) {
  for (const PQconninfoOption* option = options; option->keyword != nullptr; ++option) {
    if (option->val != nullptr && option->keyword == std::string_view("port"))
      return std::string_view(option->val).find_first_not_of("0123456789, ") != std::string_view::npos;
  }
  return false;
}

// libpq's own complaints quote the URL, so they are not passed on.
Status check_url(const std::string& url) {
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  const bool readable =
      options != nullptr && !has_wrong_port(options) && !has_stray_at_sign(url) && url.find('\0') == std::string::npos;
  PQconninfoFree(options);
  if (readable) return {};
  return fail(Fault::kUsage,
              "the address of PostgreSQL cannot be read; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with "
              "only libpq's options after a ?, and with %40 for @, %2F for / and %25 for % in the password");
}

// libpq has a line for each attempt, some with advice below them. This gives each distinct cause once.
std::string causes_in(std::string_view message) {
  std::vector<std::string> causes;
  for (std::string_view line : split(message, '\n')) {
    if (line.empty() || line.front() == '\t' || line.starts_with("DETAIL:") || line.starts_with("HINT:")) continue;
    for (const std::string_view lead : {" failed: ", "FATAL:  "}) {
      const size_t at = line.find(lead);
      const bool is_lead = lead.front() == 'F' || line.starts_with("connection to server");
      if (at != std::string_view::npos && is_lead) line.remove_prefix(at + lead.size());
    }
    if (std::find(causes.begin(), causes.end(), printable(line)) == causes.end()) causes.push_back(printable(line));
  }
  return causes.empty() ? "the connection is lost" : join(causes, "; ");
}

std::string place_of(PGconn* connection) {
  const std::string_view host = PQhost(connection) != nullptr ? PQhost(connection) : "";
  const std::string_view port = PQport(connection) != nullptr ? PQport(connection) : "";
  if (host.empty()) return "PostgreSQL";
  return printable(fmt::format("PostgreSQL at {}{}{}", host, port.empty() ? "" : ":", port));
}

std::string_view field_of(const PGresult* answer, int field) {
  const char* text = PQresultErrorField(answer, field);
  return text != nullptr ? text : "";
}

// By SQLSTATE, whose first two characters are its class.
Fault fault_of(std::string_view state) {
  if (state.starts_with("54")) return Fault::kTooLarge;
  const bool is_our_mistake = (state.starts_with("42") && state != "42501") || state.starts_with("22");
  return is_our_mistake || state.starts_with("XX") ? Fault::kInternal : Fault::kUnavailable;
}

}  // namespace

Result<Wire> Wire::connect(const std::string& url, Nanos connect_timeout, Nanos timeout) {
  INGLE_TRY(check_url(url));
  // The URL comes last, and wins. A standby is never used: it would answer without what was just acknowledged.
  const std::string seconds = std::to_string(std::max<Nanos>(connect_timeout / kSecond, 2));
  const std::vector<const char*> keys = {"fallback_application_name",
                                         "connect_timeout",
                                         "target_session_attrs",
                                         "keepalives_idle",
                                         "keepalives_interval",
                                         "keepalives_count",
                                         "dbname",
                                         nullptr};
  const char* wait = std::getenv("PGCONNECT_TIMEOUT") != nullptr ? "" : seconds.c_str();
  const std::vector<const char*> values = {"ingle", wait, "read-write", "30", "5", "3", url.c_str(), nullptr};
  Wire wire;
  wire.connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
  wire.place_ = place_of(wire.get());
  wire.timeout_ = timeout;
  if (PQstatus(wire.get()) != CONNECTION_OK || PQsetnonblocking(wire.get(), 1) != 0) {
    return fail(Fault::kUnavailable,
                fmt::format("cannot connect to {}: {}", wire.place_, causes_in(PQerrorMessage(wire.get()))));
  }
  PQsetNoticeProcessor(
      wire.get(), [](void* /*nothing*/, const char* /*notice*/) {}, nullptr);
  return wire;
}

Status Wire::sent(int outcome) {
  if (outcome == 1) return {};
  return lose(causes_in(PQerrorMessage(get())));
}

Result<Answer> Wire::receive() {
  while (true) {
    const int unsent = loss_ ? -1 : PQflush(get());
    INGLE_TRY(sent(unsent >= 0 ? 1 : 0));
    if (PQisBusy(get()) == 0) return Answer(PQgetResult(get()));
    INGLE_TRY(take_input(unsent > 0));
  }
}

// Returns once the socket has made some progress.
Status Wire::take_input(bool has_output) {
  pollfd socket{PQsocket(get()), static_cast<short>(has_output ? POLLIN | POLLOUT : POLLIN), 0};
  const Nanos step = PQsslInUse(get()) != 0 ? kLookIntoTlsEvery : timeout_;
  const Nanos deadline = steady_now() + timeout_;
  while (true) {
    const Nanos left = std::clamp<Nanos>(deadline - steady_now(), 0, step);
    const int ready = poll(&socket, 1, static_cast<int>((left + kMillisecond - 1) / kMillisecond));
    INGLE_TRY(sent(PQconsumeInput(get())));
    if (ready > 0 || PQisBusy(get()) == 0) return {};
    if (left == 0) return lose("it has not answered for " + format_duration(timeout_));
  }
}

Failure Wire::refusal(const PGresult* answer) {
  const std::string_view state = field_of(answer, PG_DIAG_SQLSTATE);
  if (state.empty()) return lose(causes_in(PQresultErrorMessage(answer)));
  // The details are left out, since they quote rows.
  const std::string reason = printable(field_of(answer, PG_DIAG_MESSAGE_PRIMARY));
  const bool is_read_only = state == "25006";  // Another server may be the primary now.
  if (is_read_only || field_of(answer, PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR") return lose(reason);
  return fail(fault_of(state), fmt::format("cannot use {}: {}", place_, reason));
}

// A server that ends a connection says so first, or at least closes it. Otherwise it has nothing to say to an idle one.
bool Wire::seems_alive() {
  pollfd socket{PQsocket(get()), POLLIN, 0};
  return !loss_ && poll(&socket, 1, 0) == 0;
}

Failure Wire::lose(std::string_view reason) {
  if (!loss_) loss_ = Error{Fault::kUnavailable, fmt::format("cannot use {}: {}", place_, reason)};
  connection_.reset();
  return Failure(*loss_);
}

}  // namespace ingle::sql
