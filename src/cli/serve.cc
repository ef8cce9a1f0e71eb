#include "cli/commands.h"
#include "cli/daemon.h"
#include "server/server.h"

namespace ingle {
namespace {

struct ServeOptions {
  std::string data = "ingle-data";
  std::string listen = "127.0.0.1:4040";
  ScrapeOptions scrape;
};

void describe(Flags& flags, ServeOptions& options) {
  flags.push_back({"--data", "DIR", "Where profiles are kept", &options.data});
  flags.push_back({"--listen", "HOST:PORT", "Where to serve", &options.listen});
  add_scrape_flags(flags, options.scrape);
}

Status run(const ServeOptions& options) {
  INGLE_ASSIGN(const Config config, read_config(options.scrape));
  INGLE_ASSIGN(const DeltaMethod method, choose_delta_method(options.scrape.method));
  prepare_process();
  INGLE_ASSIGN(const auto server, Server::start({options.listen, options.data, method}, config, system_clock()));
  run_until_stopped("Ingle", server->url(), options.scrape, server->collector());
  return {};
}

}  // namespace

Command serve_command() {
  return make_command("serve", "Scrape, store and show profiles", {"ingle serve --scrape shop=http://localhost:6060"},
                      describe, run);
}

}  // namespace ingle
