#pragma once

#include <memory>
#include <string>

#include "collect/collector.h"
#include "jobs/upkeep.h"
#include "query/named_trees.h"
#include "runs/run_store.h"
#include "server/http/server.h"
#include "server/ingest/intake.h"
#include "store/store.h"
#include "symbols/source_library.h"

namespace ingle {

// What `ingle serve` runs: the store with its upkeep, the collector and the routes. It serves from start() until its
// destruction.
class Server {
 public:
  struct Options {
    std::string listen_address;
    std::string data_folder;
    DeltaMethod method = DeltaMethod::kFast;
  };

  static Result<std::unique_ptr<Server>> start(const Options& options, const Config& config, const Clock& clock);

  const std::string& url() const { return url_; }
  const Routes& routes() const { return http_->routes(); }

  // Takes the jobs, the source and debug folders, `access` and the certificate. A mistake is logged.
  void reload(const Result<Config>& config);

 private:
  Server(std::unique_ptr<Store> store, const Options& options, const Limits& limits, const Clock& clock);

  Status open_binaries(const std::string& data_folder, const native::BinarySettings& settings, const Clock& clock);
  Status open_runs(const std::string& data_folder, const Clock& clock);
  Status reload_certificate(const ServingSettings& settings);
  Routes make_routes(const Limits& limits, const Clock& clock);

  // Each part uses only those before it, and they stop in the reverse order.
  std::string url_;
  Metrics metrics_;
  std::unique_ptr<BinaryLibrary> binaries_;
  std::unique_ptr<NamedTrees> named_trees_;
  std::unique_ptr<Store> store_;
  Upkeep upkeep_;
  Intake intake_;
  Collector collector_;
  SourceLibrary source_code_;
  std::unique_ptr<runs::RunStore> runs_;
  std::unique_ptr<Gate> gate_;
  std::unique_ptr<HttpServer> http_;
};

}  // namespace ingle
