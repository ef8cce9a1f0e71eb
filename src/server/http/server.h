#pragma once

#include <memory>

#include "access/gate.h"
#include "base/limits.h"
#include "base/metrics.h"
#include "server/http/listener.h"
#include "server/http/message.h"

namespace ingle {

// Serves routes over HTTP/1.1. One thread tends all the connections, so idle and slow clients hold no worker.
class HttpServer {
 public:
  // Without a gate, no route asks for credentials.
  static Result<std::unique_ptr<HttpServer>> start(Descriptor listening_socket, Routes routes, const Limits& limits,
                                                   Metrics& metrics, Gate* gate = nullptr);

  // Refuses new requests, cancels queries, and answers the uploads that a worker has been given.
  ~HttpServer();

  const Routes& routes() const;

 private:
  class Daemon;
  explicit HttpServer(std::unique_ptr<Daemon> daemon);

  std::unique_ptr<Daemon> daemon_;
};

}  // namespace ingle
