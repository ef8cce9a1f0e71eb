#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>

#include "base/files.h"
#include "base/log.h"
#include "cli/commands.h"
#include "server/server.h"

namespace ingle {
namespace {

Result<std::optional<Nanos>> duration_flag(std::string_view name, const std::string& text) {
  if (text.empty()) return std::nullopt;
  INGLE_ASSIGN(const Nanos length, in_context(name, parse_duration(text)));
  return length;
}

// Each connection and each scrape takes a descriptor, and the usual soft limit is 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Call it before any thread starts, so that all of them leave these signals to sigwait().
sigset_t hold_stop_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

}  // namespace

Status run_serve(const ServeOptions& options) {
  ScrapeFlags flags{options.config_file, options.scrapes};
  INGLE_ASSIGN(flags.interval, duration_flag("--scrape-interval", options.scrape_interval));
  INGLE_ASSIGN(flags.cpu_duration, duration_flag("--cpu-duration", options.cpu_duration));
  INGLE_ASSIGN(const Config config, load_config(flags));

  raise_descriptor_limit();
  const sigset_t stop_signals = hold_stop_signals();
  INGLE_ASSIGN(const auto server, Server::start(options.data, options.listen, config, system_clock()));
  if (const Status told = write_file("-", fmt::format("Ingle is listening on {}\n", server->url())); !told) {
    log_warning(told.error().message);
  }
  int received = 0;
  sigwait(&stop_signals, &received);
  return {};
}

}  // namespace ingle
