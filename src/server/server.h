#pragma once

#include <memory>
#include <string>

#include "collect/config.h"
#include "collect/scraper.h"
#include "server/http/server.h"
#include "server/ingest/intake.h"
#include "store/store.h"

namespace ingle {

// What `ingle serve` runs: the store, the scraper and the routes. It serves from start() until its destruction.
class Server {
 public:
  static Result<std::unique_ptr<Server>> start(const std::string& data_folder, std::string_view listen_address,
                                               const Config& config, const Clock& clock);

  const std::string& url() const { return url_; }

 private:
  Server(std::unique_ptr<Catalog> catalog, const Limits& limits, const Clock& clock);

  // Each part uses only those before it, and they stop in the reverse order.
  std::string url_;
  Metrics metrics_;
  Store store_;
  Intake intake_;
  Scraper scraper_;
  std::unique_ptr<HttpServer> http_;
};

}  // namespace ingle
