#include "sources/remote.h"

#include "base/limits.h"
#include "base/text.h"
#include "client/server_access.h"
#include "client/server_refusal.h"

namespace ingle {
namespace {

// The server has a deadline and limits of its own. These only keep a command from waiting or growing for ever.
constexpr Nanos kTimeout = 30 * kMinute;
constexpr uint64_t kMaxAnswerBytes = 4096 * kMiB;

}  // namespace

Result<Remote> Remote::at(std::string_view url) {
  if (url.empty()) url = environment_variable("INGLE_SERVER");
  if (url.empty()) return fail(Fault::kUsage, "say which server, with --server URL or INGLE_SERVER");
  INGLE_ASSIGN(Url parsed, Url::parse(url));
  while (parsed.path.ends_with('/')) parsed.path.pop_back();
  INGLE_ASSIGN(HttpOptions access, access_from_environment());
  access.follow_redirects = false;
  return Remote(std::move(parsed), std::move(access));
}

Result<std::string> Remote::get(std::string_view path, const Parameters& parameters) const {
  return send(request_for(path, parameters));
}

Result<std::string> Remote::post(std::string_view path, const Parameters& parameters, std::string_view body) const {
  HttpRequest request = request_for(path, parameters);
  request.body = body;
  return send(request);
}

Result<std::string> Remote::remove(std::string_view path, const Parameters& parameters) const {
  HttpRequest request = request_for(path, parameters);
  request.method = "DELETE";
  return send(request);
}

HttpRequest Remote::request_for(std::string_view path, const Parameters& parameters) const {
  HttpRequest request{.url = url_, .options = access_, .timeout = kTimeout, .max_body_bytes = kMaxAnswerBytes};
  request.url.path += path;
  for (const auto& [name, value] : parameters) {
    if (!value.empty()) request.url.add_parameter(name, value);
  }
  return request;
}

Result<std::string> Remote::send(const HttpRequest& request) const {
  HttpClient client;
  std::optional<Result<HttpAnswer>> answer;
  client.start(request, [&](Result<HttpAnswer> done) { answer = std::move(done); });
  while (!answer) client.run(kSecond);
  if (!*answer) return in_context(address(), Result<std::string>(Failure(with_advice_on_trust(answer->error()))));
  if (const auto denial = denial_in(**answer)) return fail(Fault::kUnavailable, address() + ": " + *denial);
  const auto mistake = (*answer)->status == 400 ? error_message_in(**answer) : std::nullopt;
  if (mistake) return fail(Fault::kUsage, *mistake);
  return in_context(address(), body_from_server(std::move(**answer)));
}

}  // namespace ingle
