#include "server/api/status.h"

#include "base/text.h"
#include "profile/tenant.h"
#include "report/json.h"

namespace ingle {
namespace {

void write_endpoint(JsonWriter& json, const Endpoint& endpoint, const EndpointHealth& health) {
  json.field("name", endpoint.name);
  json.field("url", endpoint.url.text());
  json.field("health", !health.last_scrape ? "unknown" : health.last_error.empty() ? "up" : "down");
  json.field("last_scrape", health.last_scrape ? std::optional(to_seconds(*health.last_scrape)) : std::nullopt);
  json.field("last_error", health.last_error);
}

void write_target(JsonWriter& json, const TargetHealth& entry) {
  json.field("job", entry.target->job);
  json.field("url", entry.target->url);
  write_labels(json, entry.target->labels);
  auto health = entry.endpoints.begin();
  json.key("profiles").objects(entry.target->endpoints, [&](const Endpoint& endpoint) {
    write_endpoint(json, endpoint, *health++);
  });
}

void write_forwarding(JsonWriter& json, const Forwarder::Health& health) {
  json.field("server", health.server);
  json.field("last_error", health.last_error);
  json.field("waiting_profiles", health.waiting.profiles);
  json.field("spool_bytes", health.waiting.disk_bytes);
}

// An agent has no tenants of its own, and shows all that it scrapes.
std::string targets_json(const Collector& collector, const Forwarder* forwarder, const std::string& tenant) {
  std::vector<TargetHealth> targets = collector.targets();
  std::vector<DiscoveryHealth> sources = collector.discovery();
  if (forwarder == nullptr) {
    std::erase_if(targets, [&](const TargetHealth& entry) { return entry.target->tenant != tenant; });
    std::erase_if(sources, [&](const DiscoveryHealth& source) { return source.tenant != tenant; });
  }
  return json_object([&](JsonWriter& json) {
    json.key("targets").objects(targets, [&](const TargetHealth& entry) { write_target(json, entry); });
    json.key("discovery").objects(sources, [&](const DiscoveryHealth& source) {
      json.field("job", source.job);
      json.field("mechanism", source.mechanism);
      json.field("last_error", source.last_error);
    });
    if (forwarder != nullptr) json.key("forwarding").object([&] { write_forwarding(json, forwarder->health()); });
  });
}

// The value of a line's label `tenant`, or nothing. A quote within a value has a backslash before it.
std::string_view tenant_of_line(std::string_view line) {
  size_t name = line.find('{');
  while (name < line.size() && line[name] != '}') {
    const size_t open = line.find('"', name);
    size_t close = open + 1;
    while (line[close] != '"') close += line[close] == '\\' ? 2 : 1;
    if (line.substr(name + 1, open - name - 1) == "tenant=") return line.substr(open + 1, close - open - 1);
    name = close + 1;
  }
  return {};
}

// The series of the server as a whole have no tenant, and so go with those of the default one.
std::string metrics_of_tenant(std::string_view text, std::string_view tenant) {
  std::string kept;
  std::string heading;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("# HELP")) heading.clear();
    if (line.starts_with('#')) {
      heading.append(line).push_back('\n');
    } else if (!line.empty() && tenant_of_line(line) == tenant_in_metrics(tenant)) {
      kept.append(std::exchange(heading, {})).append(line).push_back('\n');
    }
  }
  return kept;
}

}  // namespace

void add_status_routes(Routes& routes, const Metrics& metrics, const Collector& collector, const Forwarder* forwarder) {
  const auto ready = [](const Request&) { return Response{200, "text/plain", "ready\n"}; };
  const auto measurements = [&metrics, &collector](const Request& request) {
    std::string text = metrics.text() + collector.target_metrics();
    if (request.caller.is_bound) text = metrics_of_tenant(text, request.caller.tenant);
    return Response{200, "text/plain; version=0.0.4; charset=utf-8", std::move(text)};
  };
  const auto targets = [&collector, forwarder](const Request& request) {
    return json_response(targets_json(collector, forwarder, request.caller.tenant));
  };
  routes.push_back({"GET", "/ready", Scope::kOpen, Lane::kAtOnce, ready});
  routes.push_back({"GET", "/metrics", Scope::kRead, Lane::kAtOnce, measurements});
  routes.push_back({"GET", "/api/v1/targets", Scope::kRead, Lane::kQuery, targets});
}

}  // namespace ingle
