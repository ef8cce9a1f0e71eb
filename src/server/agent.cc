#include "server/agent.h"

#include "server/api/status.h"

namespace ingle {

Result<std::unique_ptr<Agent>> Agent::start(const Options& options, const Config& config, const Clock& clock) {
  std::unique_ptr<Agent> agent(new Agent);
  Metrics& metrics = agent->metrics_;
  INGLE_ASSIGN(Listener listener, listen_on(options.listen_address));
  INGLE_ASSIGN(std::unique_ptr<Spool> spool, Spool::open(options.spool_folder, options.max_spool_bytes, metrics));
  agent->url_ = listener.url;
  agent->forwarder_ = std::make_unique<Forwarder>(options.server, options.server_access, std::move(spool), metrics);
  Forwarder* forwarder = agent->forwarder_.get();
  agent->collector_ =
      std::make_unique<Collector>([forwarder](const Scraped& scraped) { return forwarder->add(scraped); },
                                  options.method, options.spool_folder, config.limits, clock, metrics);
  INGLE_TRY(agent->collector_->start(config));

  Routes routes;
  add_status_routes(routes, {metrics, *agent->collector_, forwarder});
  INGLE_ASSIGN(agent->http_, HttpServer::start(std::move(listener.socket), std::move(routes), config.limits, metrics));
  return agent;
}

}  // namespace ingle
