// libpq's connection, with a time limit on every wait.
#pragma once

#include <libpq-fe.h>

#include <memory>
#include <optional>
#include <string>

#include "base/time.h"

namespace ingle::sql {

struct ClearAnswer {
  void operator()(PGresult* answer) const { PQclear(answer); }
};
using Answer = std::unique_ptr<PGresult, ClearAnswer>;

// Once it is lost it is closed, and every call gives the same failure.
class Wire {
 public:
  // `url` is as in PostgresSettings.
  static Result<Wire> connect(const std::string& url, Nanos connect_timeout, Nanos timeout);

  // Null once it is lost, which libpq's functions take as a failure.
  PGconn* get() const { return connection_.get(); }
  const std::string& place() const { return place_; }
  void set_timeout(Nanos timeout) { timeout_ = timeout; }

  // Takes what one of libpq's functions for sending returned.
  Status sent(int outcome);

  // Sends what is buffered, and waits for the next answer. It is null after a statement's last.
  Result<Answer> receive();

  // For an answer that is an error.
  Failure refusal(const PGresult* answer);

  // Whether an idle connection still stands, as far as can be told without a round trip.
  bool seems_alive();

  Failure lose(std::string_view reason);

 private:
  struct Finish {
    void operator()(PGconn* connection) const { PQfinish(connection); }
  };

  Status take_input(bool has_output);

  std::unique_ptr<PGconn, Finish> connection_;
  std::string place_;
  Nanos timeout_ = 0;
  std::optional<Error> loss_;
};

}  // namespace ingle::sql
