#include "server/api/queries.h"

#include <fmt/core.h>

#include "query/labels.h"
#include "report/export.h"
#include "report/json.h"
#include "server/api/parameters.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultTopLimit = 100;
constexpr uint64_t kDefaultMaxNodes = 8192;

// {"`list`": [{"`key`": value, "processes": N}]} for the values of one label.
Response values_response(const Query& query, std::string_view label, std::string_view list, std::string_view key) {
  return json_response(json_object([&](JsonWriter& json) {
    json.key(list).objects(count_labels(query.series())[std::string(label)], [&](const auto& entry) {
      json.field(key, entry.first);
      json.field("processes", entry.second);
    });
  }));
}

Result<Response> services(const Request& /*request*/, Query& query) {
  return values_response(query, kServiceLabel, "services", "name");
}

Result<Response> label_values(const Request& request, Query& query) {
  if (request.parameter("name").empty())
    return fail(Fault::kUsage, "the parameter name is missing; give a label's name");
  return values_response(query, request.parameter("name"), "values", "value");
}

Result<Response> labels(const Request& /*request*/, Query& query) {
  return json_response(json_object([&](JsonWriter& json) {
    json.key("labels").objects(count_labels(query.series()), [&](const auto& entry) {
      json.field("name", entry.first);
      json.field("value_count", entry.second.size());
    });
  }));
}

Result<Response> types(const Request& /*request*/, Query& query) {
  return json_response(json_object([&](JsonWriter& json) {
    json.key("types").objects(query.types(), [&](const ProfileType& type) {
      json.field("id", full_name(type, query.types()));
      json.field("name", type.profile_name);
      write_type(json, type.sample_type);
    });
  }));
}

Result<Response> top(const Request& request, Query& query) {
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultTopLimit));
  INGLE_ASSIGN(const Summary summary, query.summary());
  INGLE_ASSIGN(const std::vector<TypeTotal> totals, query.type_totals());
  INGLE_ASSIGN(const Profile profile, query.merge());
  return json_response(top_json(summary, totals, top_functions(profile, profile.columns[0], {limit})));
}

Result<Response> flamegraph(const Request& request, Query& query) {
  INGLE_ASSIGN(const uint64_t max_nodes, count_parameter(request, "max_nodes", kDefaultMaxNodes));
  INGLE_ASSIGN(const Summary summary, query.summary());
  INGLE_ASSIGN(const Profile profile, query.merge());
  return json_response(flame_graph_json(summary, flame_graph(profile, profile.columns[0], max_nodes)));
}

Result<Response> timeline_of(const Request& request, Query& query, const Limits& limits) {
  INGLE_ASSIGN(const Summary summary, query.summary());
  INGLE_ASSIGN(const History history, query.history());
  INGLE_ASSIGN(const Nanos step, step_parameter(request, history.range, limits));
  return json_response(timeline_json(
      summary, timeline(history, step != 0 ? step : default_step(history), request.parameter("group_by"))));
}

Result<Response> export_selection(const Request& request, Query& query) {
  const std::string_view name = request.parameter("format");
  INGLE_ASSIGN(const ExportFormat* format, export_format_named(name.empty() ? "pprof" : name));
  INGLE_ASSIGN(const Profile profile, query.merge_whole());
  const std::string disposition =
      fmt::format("attachment; filename=\"profile{}{}\"", format->extensions[0], format->gzipped ? ".gz" : "");
  return Response{200,
                  std::string(format->content_type),
                  export_profile(profile, *format, format->gzipped),
                  {{"Content-Disposition", disposition}}};
}

}  // namespace

void add_query_routes(Routes& routes, Store& store, const Limits& limits, const Clock& clock) {
  const auto add = [&](std::string_view name, const std::function<Result<Response>(const Request&, Query&)>& answer) {
    const auto handle = [&store, &clock, answer](const Request& request) -> Result<Response> {
      INGLE_ASSIGN(const Selection selection, selection_of(request, clock.now()));
      INGLE_ASSIGN(Query query, Query::begin(store, selection));
      return answer(request, query);
    };
    routes.push_back({"GET", fmt::format("/api/v1/{}", name), Lane::kQuery, handle});
  };
  add("services", services);
  add("types", types);
  add("labels", labels);
  add("label-values", label_values);
  add("top", top);
  add("flamegraph", flamegraph);
  add("timeline", [limits](const Request& request, Query& query) { return timeline_of(request, query, limits); });
  add("export", export_selection);
}

}  // namespace ingle
