#pragma once

#include <memory>
#include <string>

#include "collect/collector.h"
#include "collect/forward/forwarder.h"
#include "server/http/server.h"

namespace ingle {

// What `ingle agent` runs: the server's collector, with a forwarder in place of the store, and the status routes.
class Agent {
 public:
  struct Options {
    std::string listen_address;
    Url server;
    HttpOptions server_access;
    std::string spool_folder;
    uint64_t max_spool_bytes = 0;
    DeltaMethod method = DeltaMethod::kFast;
  };

  static Result<std::unique_ptr<Agent>> start(const Options& options, const Config& config, const Clock& clock);

  const std::string& url() const { return url_; }
  Collector& collector() { return *collector_; }

 private:
  Agent() = default;

  // Each part uses only those before it, and they stop in the reverse order.
  std::string url_;
  Metrics metrics_;
  std::unique_ptr<Forwarder> forwarder_;
  std::unique_ptr<Collector> collector_;
  std::unique_ptr<HttpServer> http_;
};

}  // namespace ingle
