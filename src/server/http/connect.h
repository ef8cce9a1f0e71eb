// Unary calls of the Connect protocol: a POST whose whole body is one message, in protobuf or JSON.
// A route of this kind has ErrorStyle::kConnect.
#pragma once

#include <string>

#include "base/result.h"
#include "server/http/message.h"

namespace ingle {

enum class Codec { kProto, kJson };

// By the Content-Type. Fails for gRPC and for streams, which frame their messages.
Result<Codec> connect_codec(const Request& request);

// A client takes a reply only in the codec that it asked in.
Response connect_response(Codec codec, std::string message);

}  // namespace ingle
