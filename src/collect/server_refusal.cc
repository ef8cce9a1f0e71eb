#include "collect/server_refusal.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"

namespace ingle {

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

}  // namespace ingle
