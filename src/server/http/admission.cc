#include "server/http/admission.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {
namespace {

Response unauthorized(std::string_view message, ErrorStyle style) {
  Response response =
      error_response(401, style == ErrorStyle::kFlat ? "unauthenticated" : "unauthorized", message, style);
  response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

Response forbidden(std::string_view message, ErrorStyle style) {
  return error_response(403, style == ErrorStyle::kFlat ? "permission_denied" : "forbidden", message, style);
}

// A page of another site can make a browser post here. It cannot add a token, but an open server asks for none.
bool is_from_another_site(const Request& request) {
  const std::string_view site = request.header("sec-fetch-site");
  return request.method != "GET" && request.method != "HEAD" && (site == "cross-site" || site == "same-site");
}

// Empty if the request has no credentials. A failure never repeats the header, which may hold a secret.
Result<std::string> secret_in(const Request& request) {
  if (!request.headers.contains("authorization")) return "";
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = trim(request.header("authorization"));
  const bool is_bearer = to_lower(header.substr(0, kScheme.size())) == kScheme;
  const std::string_view secret = is_bearer ? trim(header.substr(kScheme.size())) : "";
  if (secret.empty() || secret.find_first_of(" \t,") != std::string_view::npos) {
    return fail(Fault::kUsage, "the Authorization header must be the word Bearer and one token");
  }
  return std::string(secret);
}

}  // namespace

std::optional<Response> check_access(const Gate* gate, const Route& route, Request& request) {
  const Scope needed = route.scope;
  const ErrorStyle style = route.error_style;
  if (is_from_another_site(request)) return forbidden("a page of another site may not send anything here", style);
  if (needed == Scope::kOpen) return {};
  if (gate == nullptr || gate->is_open()) {
    request.caller = {Scope::kAdmin};
    return {};
  }

  const Result<std::string> secret = secret_in(request);
  if (!secret) return error_response(secret.error(), style);
  if (secret->empty()) {
    request.caller = {gate->anonymous_read() ? Scope::kRead : Scope::kOpen};
    if (request.caller.scope >= needed) return {};
    return unauthorized(fmt::format("this needs a token with the scope {}", scope_name(needed)), style);
  }

  const std::optional<Caller> holder = gate->holder_of(*secret);
  if (!holder) return unauthorized("the token is unknown here, or was revoked", style);
  request.caller = *holder;
  if (holder->scope >= needed) return {};
  return forbidden(fmt::format("this needs the scope {}, and the token {} has only {}", scope_name(needed),
                               in_quotes(holder->token_name), scope_name(holder->scope)),
                   style);
}

}  // namespace ingle
