#include "server/http/connect.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {

Result<Codec> connect_codec(const Request& request) {
  const std::string_view header = request.header("content-type");
  const std::string type = to_lower(trim(header.substr(0, header.find(';'))));
  if (type == "application/json") return Codec::kJson;
  if (type == "application/proto" || type == "application/protobuf" || type == "application/x-protobuf") {
    return Codec::kProto;
  }
  return fail(Fault::kUsage,
              fmt::format("the Content-Type {} is not supported; use the Connect protocol, with application/proto or "
                          "application/json",
                          in_quotes(type)));
}

Response connect_response(Codec codec, std::string message) {
  return {200, codec == Codec::kJson ? "application/json" : "application/proto", std::move(message)};
}

}  // namespace ingle
