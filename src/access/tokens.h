// Making, revoking and describing tokens.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "access/token_table.h"

namespace ingle {

// A server trusts what it has read of the table for this long. Whoever changes the table then waits as long, so that
// no request after that is judged by the old tokens, in whichever process.
inline constexpr Nanos kTokenLease = 200 * kMillisecond;

inline constexpr size_t kMaxTokenNameBytes = 100;

// SHA-256 of the secret's text, in lower-case hex.
std::string hash_of_secret(std::string_view secret);

// Also refuses a secret that was given in place of a name. The message never repeats it.
Status check_token_name(std::string_view name);

struct NewToken {
  Token token;
  std::string secret;  // 64 lower-case hex digits, or 32 if it is short.
};

struct TokenOptions {
  std::string tenant;     // To bind it to, if any.
  bool is_short = false;  // Datadog's clients refuse a key of another length.
};

// When these two return, every server on the table goes by the change.
Result<NewToken> create_token(TokenTable& table, std::string_view name, Scope scope, Nanos now,
                              const TokenOptions& options = {});
// Each tenant has its own names. Without a `tenant`, the name is that of an unbound token, or else of only one.
Status revoke_token(TokenTable& table, std::string_view name, Nanos now, std::string_view tenant = {});

// Those that are bound to `tenant`, or all if it is empty.
Result<std::vector<Token>> list_tokens(TokenTable& table, std::string_view tenant);

std::string new_token_json(const NewToken& made);
std::string tokens_json(const std::vector<Token>& tokens);

}  // namespace ingle
