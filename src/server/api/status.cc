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

std::string targets_json(const std::vector<TargetHealth>& targets) {
  return json_object([&](JsonWriter& json) {
    json.key("targets").objects(targets, [&](const TargetHealth& entry) {
      json.field("job", entry.target.job);
      json.field("url", entry.target.url);
      write_labels(json, entry.target.labels);
      auto health = entry.endpoints.begin();
      json.key("profiles").objects(entry.target.endpoints, [&](const Endpoint& endpoint) {
        write_endpoint(json, endpoint, *health++);
      });
    });
  });
}

}  // namespace

void add_status_routes(Routes& routes, const Metrics& metrics, const Scraper& scraper) {
  routes.push_back({"GET", "/ready", Lane::kAtOnce, [](const Request&) {
                      return Response{200, "text/plain", "ready\n"};
                    }});
  routes.push_back({"GET", "/metrics", Lane::kAtOnce, [&metrics](const Request&) {
                      return Response{200, "text/plain; version=0.0.4; charset=utf-8", metrics.text()};
                    }});
  routes.push_back({"GET", "/api/v1/targets", Lane::kQuery,
                    [&scraper](const Request&) { return json_response(targets_json(scraper.health())); }});
}

}  // namespace ingle
