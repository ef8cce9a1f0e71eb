#include "cli/daemon.h"
#include "server/server.h"

namespace ingle {

Status run_serve(const ServeOptions& options) {
  INGLE_ASSIGN(const Config config, read_config(options.scrape));
  INGLE_ASSIGN(const DeltaMethod method, choose_delta_method(options.scrape.method));
  prepare_process();
  INGLE_ASSIGN(const auto server, Server::start({options.listen, options.data, method}, config, system_clock()));
  run_until_stopped("Ingle", server->url(), options.scrape, server->collector());
  return {};
}

}  // namespace ingle
