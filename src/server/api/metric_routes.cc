#include "query/metrics.h"
#include "report/json.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

void write_metric(JsonWriter& json, const MetricInfo& metric) {
  json.field("name", metric.name);
  json.field("unit", metric.unit);
  json.field("kind", metric.kind());
}

Result<Response> metrics(const Request& /*request*/, Query& query) {
  INGLE_ASSIGN(const MetricList list, list_metrics(query));
  return json_response(json_object([&](JsonWriter& json) {
    json.key("metrics").objects(list.metrics, [&](const MetricInfo& metric) { write_metric(json, metric); });
    json.key("warnings").array(list.warnings);
  }));
}

Result<Response> metric_timeline(const Request& request, Query& query, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view name, required_parameter(request, "name", "/api/v1/metrics lists the names"));
  INGLE_ASSIGN(const Nanos step, step_parameter(request, query.range(), limits));
  INGLE_ASSIGN(const MetricChart chart, chart_metric(query, name, step));
  return json_response(json_object([&](JsonWriter& json) {
    write_metric(json, chart.metric);
    write_range(json, query.range());
    json.field("step", to_seconds(chart.step));
    json.key("points").objects(chart.points, [&](const Timeline::Point& point) {
      json.field("time", to_seconds(point.time));
      json.field("value", point.value);
    });
    json.key("warnings").array(chart.warnings);
  }));
}

}  // namespace

void add_metric_routes(QueryRoutes& routes) {
  routes.add("metrics", metrics);
  routes.add("metric-timeline", [limits = routes.limits()](const Request& request, Query& query) {
    return metric_timeline(request, query, limits);
  });
}

}  // namespace ingle
