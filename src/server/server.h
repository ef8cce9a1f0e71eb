#pragma once

#include <memory>
#include <string>

#include "cluster/member.h"
#include "cluster/target_sharing.h"
#include "collect/collector.h"
#include "jobs/findings/watcher.h"
#include "jobs/upkeep.h"
#include "query/named_trees.h"
#include "runs/run_store.h"
#include "server/http/server.h"
#include "server/ingest/intake.h"
#include "server/storage.h"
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

  ~Server();

  const std::string& url() const { return url_; }
  const Routes& routes() const { return http_->routes(); }

  // Takes the jobs, the source and debug folders, `access`, `findings` and the certificate. A mistake is logged.
  void reload(const Result<Config>& config);

 private:
  Server(std::shared_ptr<Metrics> metrics, std::unique_ptr<Store> store, const Options& options, const Limits& limits,
         const Clock& clock);

  Status open_binaries(std::unique_ptr<BinaryShelf> shelf, const native::BinarySettings& settings, const Clock& clock);
  Status join_cluster(const cluster::Backends& shared, const Config& config);
  Status open_gate(std::unique_ptr<TokenTable> tokens, bool anonymous_read);
  void start_jobs();
  Status take_scraped(const Scraped& scraped);
  Config with_own_jobs(Config config) const;
  Status reload_certificate(const ServingSettings& settings);
  Routes make_routes(const Limits& limits, const Clock& clock);

  // Each part uses only those before it, and they stop in the reverse order.
  std::string url_;
  std::shared_ptr<Metrics> metrics_;
  cluster::Backends shared_;  // These two, sharing_ and shared_ledger_ are only those of a node of a cluster.
  std::unique_ptr<cluster::Member> member_;
  std::unique_ptr<BinaryLibrary> binaries_;
  std::unique_ptr<NamedTrees> named_trees_;
  std::unique_ptr<Store> store_;
  Upkeep upkeep_;
  std::unique_ptr<Watcher> watcher_;
  Intake intake_;
  Collector collector_;
  std::unique_ptr<cluster::TargetSharing> sharing_;
  std::unique_ptr<cluster::Bulletin> shared_ledger_;
  SourceLibrary source_code_;
  std::unique_ptr<runs::RunStore> runs_;
  std::unique_ptr<Gate> gate_;
  std::unique_ptr<HttpServer> http_;
};

}  // namespace ingle
