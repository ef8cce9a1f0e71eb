#include "server/agent.h"

#include "base/text.h"
#include "cli/daemon.h"

namespace ingle {
namespace {

Result<Agent::Options> agent_options(const AgentOptions& flags) {
  Agent::Options options{.listen_address = flags.listen, .spool_folder = flags.spool};
  const std::string_view server = flags.server.empty() ? environment_variable("INGLE_SERVER") : flags.server;
  if (server.empty()) return fail(Fault::kUsage, "say where to deliver, with --server URL or INGLE_SERVER");
  INGLE_ASSIGN(options.server, Url::parse(server));
  options.server_access.credentials.value = environment_variable("INGLE_TOKEN");
  const auto limit = parse_amount(flags.spool_limit);
  if (!limit)
    return fail(Fault::kUsage, "--spool-limit takes a size such as 512MiB, not " + in_quotes(flags.spool_limit));
  options.max_spool_bytes = *limit;
  INGLE_ASSIGN(options.method, choose_delta_method(flags.scrape.method));
  return options;
}

}  // namespace

Status run_agent(const AgentOptions& options) {
  INGLE_ASSIGN(const Agent::Options settings, agent_options(options));
  INGLE_ASSIGN(const Config config, read_config(options.scrape));
  prepare_process();
  INGLE_ASSIGN(const auto agent, Agent::start(settings, config, system_clock()));
  run_until_stopped("Ingle's agent", agent->url(), options.scrape, agent->collector());
  return {};
}

}  // namespace ingle
