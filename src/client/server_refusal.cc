#include "client/server_refusal.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"

namespace ingle {
namespace {

// For an answer that Ingle did not write.
std::string_view likely_cause(int status) {
  if (status / 100 == 3) return "; this is a redirect, so give the address that it leads to, perhaps with https://";
  if (status == 404 || status == 405) return "; this is no Ingle server, so check the port and the path";
  if (status == 413) return "; a proxy in front of the server must allow larger bodies";
  if (status == 502 || status == 504) return "; a proxy has no answer from the server behind it";
  return "";
}

}  // namespace

std::optional<std::string> error_message_in(const HttpAnswer& answer) {
  simdjson::dom::parser parser;
  std::string_view message;
  if (answer.status < 400 || parser.parse(answer.body)["error"]["message"].get(message) != simdjson::SUCCESS) return {};
  return std::string(message);
}

std::optional<std::string> denial_in(const HttpAnswer& answer) {
  if (answer.status != 401 && answer.status != 403) return {};
  // A proxy in front of the server may answer with anything.
  const std::string reason = error_message_in(answer).value_or(body_of_success(answer).error().message);
  return fmt::format("{}; set INGLE_TOKEN to {} token from `ingle token create`", printable(reason),
                     environment_variable("INGLE_TOKEN").empty() ? "a" : "another");
}

Result<std::string> body_from_server(HttpAnswer answer) {
  const int status = answer.status;
  if (std::optional<std::string> message = error_message_in(answer)) {
    if (message->starts_with("there is no route"))
      *message += "; check the path in the server's address, and that the server is not older than this program";
    return fail(Fault::kUnavailable, printable(*message));
  }
  Result<std::string> body = body_of_success(std::move(answer));
  if (!body) body.error().message += likely_cause(status);
  return body;
}

}  // namespace ingle
