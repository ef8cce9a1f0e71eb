#include "server/server.h"

#include "base/log.h"
#include "server/api/diff_routes.h"
#include "server/api/file_routes.h"
#include "server/api/queries.h"
#include "server/api/source_routes.h"
#include "server/api/status.h"
#include "server/api/token_routes.h"
#include "server/ingest/batch.h"
#include "server/ingest/pyroscope.h"
#include "server/page.h"
#include "store/sqlite/catalog.h"

namespace ingle {
namespace {

void describe_access(const Gate& gate, bool loopback) {
  if (gate.is_open()) {
    if (loopback) return;
    log_warning("other machines can reach this server, and it asks them for no credentials; see `ingle token --help`");
  } else if (!gate.has_live_tokens()) {
    log_warning("this server asks for a token, and none is valid; make one with `ingle token create --data DIR`");
  } else if (gate.anonymous_read() && !loopback) {
    log_info("other machines can read this server's profiles and source without a token; see --anonymous-read");
  }
}

}  // namespace

Server::Server(std::unique_ptr<Store> store, const Options& options, const Limits& limits, const Clock& clock)
    : store_(std::move(store)),
      upkeep_(*store_, metrics_),
      intake_(*store_, limits, metrics_),
      collector_([this](const Scraped& scraped) { return intake_.add_scraped(scraped); }, options.method,
                 options.data_folder, limits, clock, metrics_),
      source_code_(clock) {}

Result<std::unique_ptr<Server>> Server::start(const Options& options, const Config& config, const Clock& clock) {
  INGLE_ASSIGN(Listener listener, listen_on(options.listen_address));
  INGLE_ASSIGN(Backend backend, open_folder(options.data_folder));
  INGLE_ASSIGN(std::unique_ptr<Store> store, Store::open(std::move(backend), config.storage, clock));
  std::unique_ptr<Server> server(new Server(std::move(store), options, config.limits, clock));
  server->url_ = listener.url;
  INGLE_ASSIGN(std::unique_ptr<TokenTable> tokens, open_token_table(options.data_folder));
  INGLE_ASSIGN(server->gate_, Gate::open(std::move(tokens), config.anonymous_read));
  INGLE_TRY(server->source_code_.configure(config.source_code));
  INGLE_TRY(server->collector_.start(config));

  Routes routes;
  add_page_routes(routes);
  add_token_routes(routes, *server->gate_, clock);
  add_status_routes(routes, server->metrics_, server->collector_, nullptr);
  QueryRoutes queries(routes, *server->store_, config.limits);
  add_label_routes(queries);
  add_stack_routes(queries);
  add_tally_routes(queries);
  add_source_routes(routes, queries, server->source_code_);
  add_convert_route(routes, config.limits);
  add_diff_routes(routes, *server->store_, server->source_code_, config.limits);
  add_metric_routes(queries);
  add_pin_routes(routes, *server->store_);
  add_pyroscope_routes(routes, server->intake_, clock);
  add_batch_route(routes, server->intake_);
  INGLE_ASSIGN(server->http_, HttpServer::start(std::move(listener.socket), std::move(routes), config.limits,
                                                server->metrics_, server->gate_.get()));
  server->upkeep_.start();
  describe_access(*server->gate_, listener.loopback);
  return server;
}

void Server::reload(const Result<Config>& config) {
  const Status status = config ? source_code_.configure(config->source_code) : Status();
  if (config && status) gate_->set_anonymous_read(config->anonymous_read);
  collector_.reload(status ? config : Failure(status.error()));
}

}  // namespace ingle
