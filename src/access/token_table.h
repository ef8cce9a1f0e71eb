#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "access/scope.h"
#include "base/time.h"

namespace ingle {

namespace sql {
class Database;
}  // namespace sql

// What is kept of a token. Its secret never is.
struct Token {
  std::string name;
  Scope scope = Scope::kRead;
  std::string tenant;  // The one that it is bound to. Empty if it may name any.
  std::string hash;    // See hash_of_secret().
  Nanos created = 0;
  std::optional<Nanos> revoked;
};

// Every token that was ever made: none is removed, so revoking the last does not open the server. Thread-safe. Other
// processes may write to it, and reading never waits for a writer.
class TokenTable {
 public:
  virtual ~TokenTable() = default;

  // Oldest first.
  virtual Result<std::vector<Token>> list() = 0;

  // 0 while it is empty, and higher after each change.
  virtual Result<int64_t> version() = 0;

  // False if a token that is not revoked has that name and tenant.
  virtual Result<bool> add(const Token& token) = 0;

  // False if none has.
  virtual Result<bool> revoke(std::string_view name, std::string_view tenant, Nanos now) = 0;
};

// The table of a database that has one, as a cluster's does.
std::unique_ptr<TokenTable> token_table_in(std::shared_ptr<sql::Database> database);

// The table in a data folder, which a server may be using. It gains the table if it has none.
Result<std::unique_ptr<TokenTable>> open_token_table(const std::string& folder);

}  // namespace ingle
