#include "server/agent.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/fixed_settings.h"
#include "cli/signals.h"
#include "client/server_access.h"

namespace ingle {
namespace {

struct AgentOptions {
  std::string server;
  std::string spool = "ingle-spool";
  std::string spool_limit = "1GiB";
  std::string listen = "127.0.0.1:4041";
  ScrapeOptions scrape;
};

void describe(Flags& flags, AgentOptions& options) {
  flags.push_back({"--server", "URL", "Where to deliver; or INGLE_SERVER", &options.server});
  flags.push_back({"--spool", "DIR", "Where profiles wait while the server is away", &options.spool});
  flags.push_back({"--spool-limit", "SIZE", "Beyond this, the oldest are dropped", &options.spool_limit});
  flags.push_back({"--listen", "HOST:PORT", "Where to serve /metrics and /api/v1/targets", &options.listen});
  add_open_flags(flags, options.scrape);
  add_scrape_flags(flags, options.scrape);
}

Result<Agent::Options> agent_options(const AgentOptions& flags) {
  Agent::Options options{.listen_address = flags.listen, .spool_folder = flags.spool};
  const std::string_view server = flags.server.empty() ? environment_variable("INGLE_SERVER") : flags.server;
  if (server.empty()) return fail(Fault::kUsage, "say where to deliver, with --server URL or INGLE_SERVER");
  INGLE_ASSIGN(options.server, Url::parse(server));
  INGLE_ASSIGN(options.server_access, access_from_environment());
  const auto limit = parse_amount(flags.spool_limit);
  if (!limit)
    return fail(Fault::kUsage, "--spool-limit takes a size such as 512MiB, not " + in_quotes(flags.spool_limit));
  options.max_spool_bytes = *limit;
  INGLE_ASSIGN(options.method, choose_delta_method(flags.scrape.method));
  return options;
}

Status run(const AgentOptions& options) {
  INGLE_ASSIGN(const Agent::Options settings, agent_options(options));
  INGLE_ASSIGN(const Config config, read_config(options.scrape));
  const FixedSettings fixed(options.scrape.config_file);
  prepare_process(config.load.max_work_bytes);
  INGLE_ASSIGN(const auto agent, Agent::start(settings, config, system_clock()));
  announce("Ingle's agent", agent->url());
  if (config.jobs.empty())
    log_warning("there is nothing to scrape; give --scrape NAME=URL, or scrape_configs in --config");
  while (await_signal() == SIGHUP) {
    agent->collector().reload(read_config(options.scrape));
    fixed.warn_of_changes();
  }
  return {};
}

}  // namespace

Command agent_command() {
  return make_command("agent", "Scrape and subtract here, and forward to a server",
                      {"ingle agent --server http://ingle:4040 --scrape shop=http://localhost:6060"}, describe, run);
}

}  // namespace ingle
