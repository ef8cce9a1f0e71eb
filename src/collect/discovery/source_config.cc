#include "collect/discovery/source_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "collect/discovery/cluster.h"
#include "settings/settings.h"

namespace ingle {
namespace {

constexpr Nanos kShortestRefresh = 100 * kMillisecond;

Nanos read_refresh_interval(const Setting& map, Nanos fallback) {
  const Nanos interval = map["refresh_interval"].duration(fallback);
  if (interval < kShortestRefresh) map["refresh_interval"].refuse("it must be 100ms or more");
  return interval;
}

// The folder of the configuration, where a relative pattern starts, is no pattern itself.
std::string read_pattern(const Setting& setting) {
  const std::string given = setting.text();
  const std::string lower = to_lower(given);
  if (!lower.ends_with(".json") && !lower.ends_with(".yaml") && !lower.ends_with(".yml")) {
    setting.refuse(fmt::format("{} must end in .json, .yaml or .yml", in_quotes(given)));
  }
  const std::string path = setting.path();
  std::string pattern;
  for (const char c : std::string_view(path).substr(0, path.size() - given.size())) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern + given;
}

FileSourceConfig read_file_source(const Setting& map) {
  FileSourceConfig config;
  for (const Setting& pattern : map["files"].items()) config.patterns.push_back(read_pattern(pattern));
  if (config.patterns.empty()) map.refuse("it needs a list of files");
  config.refresh_interval = read_refresh_interval(map, config.refresh_interval);
  return config;
}

HttpSourceConfig read_http_source(const Setting& map) {
  HttpSourceConfig config{.http = read_http_options(map)};
  if (!is_url(map["url"].text())) map["url"].refuse("it must be given, and start with http:// or https://");
  config.url = read_url(map["url"]);
  config.refresh_interval = read_refresh_interval(map, config.refresh_interval);
  return config;
}

void check_role(const Setting& role) {
  if (role.text() == "pod") return;
  role.refuse(role ? fmt::format("{} is not supported; the one role is pod", in_quotes(role.text()))
                   : "it must be given; the one role is pod");
}

Cluster read_cluster(const Setting& map) {
  Cluster cluster{.http = read_http_options(map)};
  const Setting server = map["api_server"];
  const Setting kubeconfig = map["kubeconfig_file"];
  if (server) {
    if (kubeconfig) kubeconfig.refuse("give api_server or kubeconfig_file, not both");
    cluster.server = read_url(server);
    return cluster;
  }
  if (cluster.http != HttpOptions()) map.refuse("credentials and other HTTP settings need an api_server");
  Result<Cluster> found = kubeconfig ? read_kubeconfig(kubeconfig.path()) : own_cluster(kServiceAccountFolder);
  if (found) return std::move(*found);
  (kubeconfig ? kubeconfig : map).refuse(found.error().message);
  return cluster;
}

bool is_namespace(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(),
                                      [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '-'; });
}

// The empty name stands for all.
std::set<std::string> read_namespaces(const Setting& map) {
  std::set<std::string> names;
  const auto add = [&](const Setting& place, const std::string& name) {
    if (!is_namespace(name)) place.refuse(fmt::format("{} is not the name of a namespace", in_quotes(name)));
    names.insert(name);
  };
  for (const Setting& name : map["names"].items()) add(name, name.text());
  if (const Setting own = map["own_namespace"]; own.flag(false)) {
    const auto name = read_file(fmt::format("{}/namespace", kServiceAccountFolder), kMiB);
    if (!name) own.refuse(fmt::format("this works only in a pod: {}", name.error().message));
    if (name) add(own, std::string(trim(*name)));
  }
  if (names.empty()) names.emplace();
  return names;
}

void read_kubernetes_sources(const Setting& map, std::vector<SourceConfig>& sources) {
  check_role(map["role"]);
  Cluster cluster = read_cluster(map);
  KubernetesSourceConfig config{std::move(cluster.server), std::move(cluster.http)};
  const std::vector<Setting> selectors = map["selectors"].items();
  for (const Setting& selector : selectors) {
    check_role(selector["role"]);
    config.label_selector = selector["label"].text();
    config.field_selector = selector["field"].text();
  }
  if (selectors.size() > 1) selectors[1].refuse("give one selector, with commas between its conditions");
  for (const std::string& name : read_namespaces(map["namespaces"])) {
    config.name_space = name;
    sources.emplace_back(config);
  }
}

}  // namespace

std::string_view mechanism_of(const SourceConfig& config) {
  return std::visit([](const auto& source) { return source.kMechanism; }, config);
}

std::vector<SourceConfig> read_sources(const Setting& job) {
  std::vector<SourceConfig> sources;
  for (const Setting& map : job["file_sd_configs"].items()) sources.emplace_back(read_file_source(map));
  for (const Setting& map : job["http_sd_configs"].items()) sources.emplace_back(read_http_source(map));
  for (const Setting& map : job["kubernetes_sd_configs"].items()) read_kubernetes_sources(map, sources);
  return sources;
}

}  // namespace ingle
