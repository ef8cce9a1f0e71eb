#include "server/lnt/routing.h"

namespace ingle {

runs::SuiteKey suite_of(const Request& request) {
  return {std::string(request.path_part("suite")), request.caller.tenant};
}

Route lnt_route(std::string method, std::string path, Scope scope,
                std::function<Result<Response>(const Request&)> handle) {
  auto answer = [handle = std::move(handle)](const Request& request) -> Result<Response> {
    Result<Response> response = handle(request);
    if (response || response.error().fault != runs::kNotStored) return response;
    return error_response(404, "not_found", response.error().message, ErrorStyle::kLnt);
  };
  return {std::move(method), std::move(path), scope, Lane::kQuery, std::move(answer), ErrorStyle::kLnt};
}

}  // namespace ingle
