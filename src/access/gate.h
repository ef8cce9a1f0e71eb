#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "access/token_table.h"

namespace ingle {

// Tells who a caller is, from a copy of the token table in memory. Thread-safe, and only catch_up() ever waits.
class Gate {
 public:
  // Tells without waiting whether a table on another machine can be reached.
  using Reach = std::function<Status()>;

  static Result<std::unique_ptr<Gate>> open(std::unique_ptr<TokenTable> table, bool anonymous_read, Reach reach = {});

  TokenTable& table() { return *table_; }

  bool anonymous_read() const { return anonymous_read_; }
  void set_anonymous_read(bool allowed) { anonymous_read_ = allowed; }

  // False once the copy is older than kTokenLease. Call catch_up() then, before asking anything below.
  bool is_current() const;

  // If the table cannot be read, the copy stays as it is, and that is logged.
  void catch_up();

  // Only with a Reach: why the table could not be read. Other nodes may then have changed it.
  std::optional<Error> doubt() const;

  // Whether anyone may do anything: no token was ever made, and anonymous reading is not switched off.
  bool is_open() const { return version_ == 0 && anonymous_read_; }
  bool has_live_tokens() const;

  // Nothing for a secret that is unknown or revoked.
  std::optional<Caller> holder_of(std::string_view secret) const;

 private:
  Gate(std::unique_ptr<TokenTable> table, bool anonymous_read, Reach reach)
      : table_(std::move(table)), reach_(std::move(reach)), anonymous_read_(anonymous_read) {}
  Status read_table();
  void set_doubt(const Status& status) const;

  const std::unique_ptr<TokenTable> table_;
  const Reach reach_;
  std::atomic<bool> anonymous_read_;
  std::atomic<Nanos> lease_end_ = 0;  // By steady_now().
  std::atomic<int64_t> version_ = -1;

  std::mutex reading_;  // Held while the table is read. Guards the next.
  bool is_failing_ = false;

  // By hash, so the time that a look-up takes says nothing of a secret.
  mutable std::mutex mutex_;  // Guards the next two.
  std::map<std::string, Caller> holders_;
  mutable std::optional<Error> doubt_;
};

}  // namespace ingle
