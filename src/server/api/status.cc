#include "server/api/status.h"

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

std::string targets_json(const Collector& collector, const Forwarder* forwarder) {
  return json_object([&](JsonWriter& json) {
    json.key("targets").objects(collector.targets(), [&](const TargetHealth& entry) { write_target(json, entry); });
    json.key("discovery").objects(collector.discovery(), [&](const DiscoveryHealth& source) {
      json.field("job", source.job);
      json.field("mechanism", source.mechanism);
      json.field("last_error", source.last_error);
    });
    if (forwarder != nullptr) json.key("forwarding").object([&] { write_forwarding(json, forwarder->health()); });
  });
}

}  // namespace

void add_status_routes(Routes& routes, const Metrics& metrics, const Collector& collector, const Forwarder* forwarder) {
  const auto ready = [](const Request&) { return Response{200, "text/plain", "ready\n"}; };
  const auto measurements = [&metrics, &collector](const Request&) {
    return Response{200, "text/plain; version=0.0.4; charset=utf-8", metrics.text() + collector.target_metrics()};
  };
  const auto targets = [&collector, forwarder](const Request&) {
    return json_response(targets_json(collector, forwarder));
  };
  routes.push_back({"GET", "/ready", Scope::kOpen, Lane::kAtOnce, ready});
  routes.push_back({"GET", "/metrics", Scope::kRead, Lane::kAtOnce, measurements});
  routes.push_back({"GET", "/api/v1/targets", Scope::kRead, Lane::kQuery, targets});
}

}  // namespace ingle
