#include "server/http/local_only.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {
namespace {

std::string without_port(std::string_view authority) {
  const size_t colon = authority.find_last_not_of("0123456789");
  const bool has_port = colon != std::string_view::npos && authority[colon] == ':';
  return to_lower(has_port ? authority.substr(0, colon) : authority);
}

}  // namespace

void answer_local_names_only(Routes& routes, const Listener& listener) {
  const std::string own = without_port(listener.url.substr(listener.url.rfind('/') + 1));
  for (Route& route : routes) {
    route.handle = [own, url = listener.url, loopback = listener.loopback,
                    handle = std::move(route.handle)](const Request& request) -> Result<Response> {
      const std::string host = without_port(request.header("host"));
      if (host != own && host != "localhost" && host != "127.0.0.1" && host != "[::1]") {
        const std::string message = fmt::format("this page is not served as {}; open {}", in_quotes(host), url);
        return error_response(403, "forbidden", message, ErrorStyle::kNested);
      }
      INGLE_ASSIGN(Response response, handle(request));
      response.may_compress = !loopback;
      return response;
    };
  }
}

}  // namespace ingle
