#include "server/api/token_routes.h"

#include "access/tokens.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace ingle {
namespace {

Response uncached(std::string json) {
  Response response = json_response(std::move(json));
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

Response whoami(const Caller& caller, const Gate& gate) {
  return uncached(json_object([&](JsonWriter& json) {
    json.field("name", caller.token_name.empty() ? std::nullopt : std::optional(caller.token_name));
    json.field("scope", scope_name(caller.scope));
    json.field("open", gate.is_open());
    json.field("tenant", caller.tenant);
    json.field("bound", caller.is_bound);
  }));
}

// Whose tokens the request is about. Empty for all of them, or for making an unbound one.
Result<std::string> tenant_of_tokens(const Request& request) {
  const std::string_view named = request.parameter("tenant");
  const Caller& caller = request.caller;
  if (!caller.is_bound) return std::string(named);
  if (named.empty() || named == caller.tenant) return caller.tenant;
  return fail(Fault::kUsage, "tenant: this token manages only those of the tenant " + in_quotes(caller.tenant));
}

Result<Response> create(const Request& request, TokenTable& table, Nanos now) {
  // Otherwise whoever reaches an open server could lock its owner out.
  if (request.caller.token_name.empty()) {
    return fail(Fault::kUsage,
                "the first token is made on the server's machine, with `ingle token create --data DIR`, or for a "
                "cluster with --postgres URL");
  }
  INGLE_ASSIGN(const Scope scope, token_scope_named(request.parameter("scope")));
  TokenOptions options{.is_short = request.parameter("short") == "true"};
  INGLE_ASSIGN(options.tenant, tenant_of_tokens(request));
  INGLE_ASSIGN(const NewToken made, create_token(table, request.parameter("name"), scope, now, options));
  return uncached(new_token_json(made));
}

}  // namespace

void add_token_routes(Routes& routes, Gate& gate, const Clock& clock) {
  const auto identify = [&gate](const Request& request) { return whoami(request.caller, gate); };
  const auto list = [&gate](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const std::string tenant, tenant_of_tokens(request));
    INGLE_ASSIGN(const std::vector<Token> tokens, list_tokens(gate.table(), tenant));
    return uncached(tokens_json(tokens));
  };
  const auto add = [&gate, &clock](const Request& request) { return create(request, gate.table(), clock.now()); };
  const auto revoke = [&gate, &clock](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const std::string tenant, tenant_of_tokens(request));
    INGLE_TRY(revoke_token(gate.table(), request.parameter("name"), clock.now(), tenant));
    return json_response("{}\n");
  };
  routes.push_back({"GET", "/api/v1/whoami", Scope::kRead, Lane::kAtOnce, identify});
  routes.push_back({"GET", "/api/v1/tokens", Scope::kAdmin, Lane::kQuery, list});
  routes.push_back({"POST", "/api/v1/tokens", Scope::kAdmin, Lane::kQuery, add});
  // Among the uploads, so that heavy queries cannot hold it up.
  routes.push_back({"DELETE", "/api/v1/tokens", Scope::kAdmin, Lane::kUpload, revoke});
}

}  // namespace ingle
