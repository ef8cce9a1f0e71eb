#include <fmt/core.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/fixed_settings.h"
#include "cli/signals.h"
#include "server/server.h"

namespace ingle {
namespace {

struct ServeOptions {
  std::string data = "ingle-data";
  ServingSettings serving;
  std::string anonymous_read;
  std::string findings;
  std::string retention;
  std::string retention_size;
  std::string memory;
  std::vector<std::string> source_folders;
  std::vector<std::string> debug_folders;
  ScrapeOptions scrape;
  ClusterFlags cluster;
  std::string role;
  std::string node_name;
  std::string cache_size;
  std::string lease;
};

void describe(Flags& flags, ServeOptions& options) {
  flags.push_back({"--data", "DIR", "Where profiles are kept; in a cluster, only a cache", &options.data});
  flags.push_back({"--listen", "HOST:PORT", "Where to serve; 127.0.0.1:4040 by default", &options.serving.listen});
  add_open_flags(flags, options.scrape);
  flags.push_back(
      {"--tls-cert", "FILE", "Speak TLS with this certificate, in PEM; SIGHUP reloads it", &options.serving.cert_file});
  flags.push_back({"--tls-key", "FILE", "Its private key, in PEM", &options.serving.key_file});
  flags.push_back(
      {"--path-prefix", "PATH", "Where a proxy shows the server, such as /ingle", &options.serving.path_prefix});
  flags.push_back({"--anonymous-read",
                   "",
                   "Whether reading works without a token; on by default",
                   &options.anonymous_read,
                   {"on", "off"}});
  flags.push_back({"--findings",
                   "",
                   "Whether it searches for changes and leaks by itself; on by default",
                   &options.findings,
                   {"on", "off"}});
  flags.push_back({"--retention", "TIME", "How long profiles are kept; 30d by default", &options.retention});
  flags.push_back(
      {"--retention-size", "SIZE", "Beyond this the oldest are dropped, such as 50GiB", &options.retention_size});
  flags.push_back(
      {"--memory", "SIZE", "The budget for caches and queries; 2GiB by default, or a third of all", &options.memory});
  flags.push_back({"--source-dir", "DIR", "Show source from this folder or Git repository", &options.source_folders});
  flags.push_back({"--debug-dir", "DIR", "Name native frames from the binaries here", &options.debug_folders});
  add_scrape_flags(flags, options.scrape);
  add_cluster_flags(flags, options.cluster);
  flags.push_back(
      {"--role", "", "What this node of a cluster does; all by default", &options.role, {"all", "ingest", "query"}});
  flags.push_back({"--node-name", "NAME", "Its name; HOST:PORT by default", &options.node_name});
  flags.push_back({"--cache-size", "SIZE", "Its copy of the bucket's objects; 2GiB by default", &options.cache_size});
  flags.push_back({"--lease", "TIME", "How long it keeps its work when it is silent; 10s by default", &options.lease});
}

Status read_size(std::string_view flag, const std::string& text, uint64_t& bytes) {
  const std::optional<uint64_t> amount = text.empty() ? bytes : parse_amount(text);
  if (!amount) return fail(Fault::kUsage, std::string(flag) + " takes a size such as 50GiB, not " + in_quotes(text));
  bytes = *amount;
  return {};
}

// Flags win over the file.
Status apply_storage_flags(const ServeOptions& options, StoreSettings& storage) {
  if (!options.retention.empty()) {
    INGLE_ASSIGN(storage.retention, in_context("--retention", parse_duration(options.retention)));
  }
  INGLE_TRY(read_size("--retention-size", options.retention_size, storage.retention_bytes));
  INGLE_TRY(read_size("--memory", options.memory, storage.memory_bytes));
  return storage.check();
}

Status apply_cluster_flags(const ServeOptions& options, ClusterSettings& cluster) {
  INGLE_ASSIGN(cluster, cluster_settings_of(options.cluster, cluster));
  if (!options.role.empty()) {
    INGLE_ASSIGN(cluster.role, role_named(options.role));
  }
  if (!options.node_name.empty()) cluster.node_name = options.node_name;
  INGLE_TRY(read_size("--cache-size", options.cache_size, cluster.cache_bytes));
  if (!options.lease.empty()) {
    INGLE_ASSIGN(cluster.lease, in_context("--lease", parse_duration(options.lease)));
  }
  // A node that has lost its variables must not quietly keep profiles on its own disk.
  const bool is_meant_as_node = cluster.role != NodeRole::kAll || !options.role.empty() || !cluster.node_name.empty() ||
                                !options.cache_size.empty() || !options.lease.empty();
  if (is_meant_as_node && !cluster.is_on()) {
    return fail(Fault::kUsage,
                "a role, node name, cache size or lease is for a node of a cluster, which needs --postgres and --s3");
  }
  return cluster.check();
}

// The flags' folders are searched first.
Result<Config> config_of(const ServeOptions& options) {
  INGLE_ASSIGN(Config config, read_config(options.scrape));
  if (!options.anonymous_read.empty()) config.anonymous_read = options.anonymous_read == "on";
  if (!options.findings.empty()) config.findings.enabled = options.findings == "on";
  for (const auto part : {&ServingSettings::listen, &ServingSettings::path_prefix, &ServingSettings::cert_file,
                          &ServingSettings::key_file}) {
    if (!(options.serving.*part).empty()) config.serving.*part = options.serving.*part;
  }
  if (config.serving.listen.empty()) config.serving.listen = "127.0.0.1:4040";
  auto next = config.source_code.begin();
  for (const std::string& folder : options.source_folders) next = config.source_code.insert(next, {folder}) + 1;
  std::vector<std::string>& debug_folders = config.binaries.debug_folders;
  debug_folders.insert(debug_folders.begin(), options.debug_folders.begin(), options.debug_folders.end());
  return config;
}

Status run(const ServeOptions& options) {
  INGLE_ASSIGN(Config config, config_of(options));
  const FixedSettings fixed(options.scrape.config_file);
  if (options.data.empty()) return fail(Fault::kUsage, "--data needs the name of a folder");
  INGLE_TRY(apply_storage_flags(options, config.storage));
  INGLE_TRY(apply_cluster_flags(options, config.cluster));
  INGLE_ASSIGN(const DeltaMethod method, choose_delta_method(options.scrape.method));
  if (config.storage.retention < kHour) {
    log_warning(fmt::format("profiles are kept for only {}; m means minutes, and a month is 30d",
                            format_duration(config.storage.retention)));
  }
  prepare_process(config.load.max_work_bytes);
  INGLE_ASSIGN(const auto server, Server::start({config.serving.listen, options.data, method}, config, system_clock()));
  announce("Ingle", server->url());
  while (await_signal() == SIGHUP) {
    server->reload(config_of(options));
    fixed.warn_of_changes();
  }
  return {};
}

}  // namespace

Command serve_command() {
  return make_command("serve", "Scrape, store and show profiles", {"ingle serve --scrape shop=http://localhost:6060"},
                      describe, run);
}

}  // namespace ingle
