#include "access/tokens.h"

#include <fmt/core.h>
#include <sha2.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <thread>

#include "base/files.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

constexpr size_t kSecretBytes = 32;

// Longer than a commit's hash, which a name may well hold.
constexpr size_t kDigitsLikeASecret = 48;

Result<std::string> new_secret(bool is_short) {
  std::array<uint8_t, kSecretBytes> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) return system_failure("get random bytes from the system");
  std::string secret;
  for (const uint8_t byte : bytes) secret += fmt::format("{:02x}", byte);
  if (is_short) secret.resize(secret.size() / 2);
  return secret;
}

bool holds_a_secret(std::string_view text) {
  size_t digits = 0;
  for (const char c : to_lower(text)) {
    digits = is_digit(c) || (c >= 'a' && c <= 'f') ? digits + 1 : 0;
    if (digits == kDigitsLikeASecret) return true;
  }
  return false;
}

void outlast_leases() { std::this_thread::sleep_for(std::chrono::nanoseconds(kTokenLease)); }

Failure no_such_token(const std::vector<Token>& tokens, std::string_view name) {
  std::vector<std::string> live;
  for (const Token& token : tokens) {
    if (token.name == name) return fail(Fault::kUsage, fmt::format("the token {} is revoked already", in_quotes(name)));
    if (!token.revoked) live.push_back(token.name);
  }
  const std::optional<std::string> close = closest_word(name, live);
  return fail(Fault::kUsage,
              fmt::format("there is no token {}{}", in_quotes(name), close ? "; did you mean " + *close + "?" : ""));
}

Result<std::string> tenant_of_live_token(const std::vector<Token>& tokens, std::string_view name) {
  std::vector<std::string> tenants;
  for (const Token& token : tokens) {
    if (token.name != name || token.revoked) continue;
    if (token.tenant.empty()) return "";
    tenants.push_back(token.tenant);
  }
  if (tenants.empty()) return no_such_token(tokens, name);
  if (tenants.size() == 1) return tenants[0];
  return fail(Fault::kUsage, fmt::format("the tenants {} each have a token {}; say which with --tenant",
                                         join(tenants, ", "), in_quotes(name)));
}

void write_token(JsonWriter& json, const Token& token) {
  json.field("name", token.name);
  json.field("scope", scope_name(token.scope));
  json.field("tenant", token.tenant.empty() ? std::nullopt : std::optional(token.tenant));
  json.field("created", to_seconds(token.created));
  json.field("revoked", token.revoked ? std::optional(to_seconds(*token.revoked)) : std::nullopt);
}

}  // namespace

std::string hash_of_secret(std::string_view secret) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  return SHA256Data(reinterpret_cast<const uint8_t*>(secret.data()), secret.size(), digits.data());
}

Status check_token_name(std::string_view name) {
  if (holds_a_secret(name)) {
    return fail(Fault::kUsage, "that looks like a token itself; give a name, as `ingle token list` shows them");
  }
  if (name.empty() || name.size() > kMaxTokenNameBytes || printable(name) != name || trim(name) != name) {
    return fail(Fault::kUsage,
                fmt::format("a token's name is 1 to {} bytes of printable text, with no space at its ends",
                            kMaxTokenNameBytes));
  }
  return {};
}

Result<NewToken> create_token(TokenTable& table, std::string_view name, Scope scope, Nanos now,
                              const TokenOptions& options) {
  INGLE_TRY(check_token_name(name));
  if (!options.tenant.empty()) INGLE_TRY(check_tenant(options.tenant));
  INGLE_ASSIGN(const std::string secret, new_secret(options.is_short));
  const Token token{std::string(name), scope, options.tenant, hash_of_secret(secret), now};
  INGLE_ASSIGN(const bool added, table.add(token));
  if (!added) {
    return fail(Fault::kUsage, fmt::format("there is a token {}; revoke it, or choose another name", in_quotes(name)));
  }
  outlast_leases();
  return NewToken{token, secret};
}

Status revoke_token(TokenTable& table, std::string_view name, Nanos now, std::string_view tenant) {
  INGLE_TRY(check_token_name(name));
  INGLE_ASSIGN(const std::vector<Token> tokens, list_tokens(table, tenant));
  INGLE_ASSIGN(const std::string own, tenant_of_live_token(tokens, name));
  INGLE_ASSIGN(const bool revoked, table.revoke(name, own, now));
  if (!revoked) return no_such_token(tokens, name);
  outlast_leases();
  return {};
}

Result<std::vector<Token>> list_tokens(TokenTable& table, std::string_view tenant) {
  INGLE_ASSIGN(std::vector<Token> tokens, table.list());
  std::erase_if(tokens, [&](const Token& token) { return !tenant.empty() && token.tenant != tenant; });
  return tokens;
}

std::string new_token_json(const NewToken& made) {
  return json_object([&](JsonWriter& json) {
    write_token(json, made.token);
    json.field("token", made.secret);
  });
}

std::string tokens_json(const std::vector<Token>& tokens) {
  return json_object([&](JsonWriter& json) {
    json.key("tokens").objects(tokens, [&](const Token& token) { write_token(json, token); });
  });
}

}  // namespace ingle
