#include "server/api/finding_routes.h"

#include <fmt/core.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "server/api/parameters.h"

namespace ingle {
namespace {

constexpr uint64_t kUsualLimit = 50;

struct ServiceState {
  uint64_t open = 0;
  uint64_t dismissed = 0;
  std::map<FindingKind, SearchRow> searches;
};

using ServiceStates = std::map<std::string, ServiceState>;

// Those that were not searched yet are there too.
Result<ServiceStates> service_states(Store& store, FindingTable& table, const std::string& tenant,
                                     const std::vector<FindingRow>& findings) {
  INGLE_ASSIGN(const std::vector<TreeRow> trees, store.catalog().ask([&](CatalogReader& reader) {
    return reader.trees({tenant, ""});
  }));
  INGLE_ASSIGN(const std::vector<SearchRow> searches, table.searches(tenant));
  ServiceStates states;
  for (const TreeRow& tree : trees) states.try_emplace(tree.service.name);
  for (const SearchRow& search : searches) states[search.key.service.name].searches[search.key.kind] = search;
  for (const FindingRow& row : findings) {
    ServiceState& state = states[row.search.service.name];
    ++(row.dismissal ? state.dismissed : state.open);
  }
  return states;
}

std::optional<std::string_view> or_null(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

void write_search(JsonWriter& json, const SearchRow& search) {
  json.field("time", to_seconds(search.time));
  json.field("error", or_null(search.error));
  json.key("history").object([&] {
    json.field("enough", search.history.message.empty());
    json.field("have", to_seconds(search.history.have));
    json.field("need", to_seconds(search.history.need));
    json.field("message", search.history.message);
  });
}

void write_service(JsonWriter& json, const std::string& name, const ServiceState& state) {
  json.field("name", name);
  json.field("open", state.open);
  json.field("dismissed", state.dismissed);
  for (const FindingKind kind : kFindingKinds) {
    json.key(fmt::format("{}s", kind_name(kind)));
    const auto search = state.searches.find(kind);
    if (search == state.searches.end()) {
      json.value(std::nullopt);
    } else {
      json.object([&] { write_search(json, search->second); });
    }
  }
}

// Adds a last field, whose value is JSON already, to an object that has others.
std::string with_field(std::string object, std::string_view name, std::string_view value) {
  return object.insert(object.rfind('}'), fmt::format(",\"{}\":{}", name, value));
}

std::string finding_json(const FindingRow& row) {
  JsonWriter json;
  json.object([&] {
    json.field("id", row.id);
    json.field("kind", kind_name(row.search.kind));
    json.field("service", row.search.service.name);
    json.field("found", to_seconds(row.found));
    json.field("dismissed", row.dismissal ? std::optional(to_seconds(row.dismissal->time)) : std::nullopt);
    json.field("dismissed_by", row.dismissal ? or_null(row.dismissal->by) : std::nullopt);
  });
  return with_field(json.take(), kind_name(row.search.kind), row.details);
}

Result<Response> list(Store& store, Watcher& watcher, const Request& request) {
  INGLE_ASSIGN(const bool dismissed, switch_parameter(request, "dismissed"));
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kUsualLimit));
  const WatchSettings settings = watcher.settings();
  INGLE_ASSIGN(std::vector<FindingRow> rows, watcher.ranked(request.caller.tenant));
  ServiceStates services;
  if (settings.enabled) {
    INGLE_ASSIGN(services, service_states(store, watcher.table(), request.caller.tenant, rows));
  }
  const std::string_view service = request.parameter("service");
  std::erase_if(rows, [&](const FindingRow& row) {
    return row.dismissal.has_value() != dismissed || (!service.empty() && row.search.service.name != service);
  });
  const size_t count = rows.size();
  if (limit != 0 && limit < count) rows.resize(limit);
  INGLE_TRY(watcher.table().add_details(rows));

  std::vector<std::string> findings;
  findings.reserve(rows.size());
  for (const FindingRow& row : rows) findings.push_back(finding_json(row));
  std::string rest = json_object([&](JsonWriter& json) {
    json.field("enabled", settings.enabled);
    json.field("window", to_seconds(settings.window));
    json.key("services").objects(services, [&](const auto& entry) { write_service(json, entry.first, entry.second); });
    json.field("count", count);
  });
  return json_response(with_field(std::move(rest), "findings", fmt::format("[{}]", join(findings, ","))));
}

Result<Response> set_dismissed(Store& store, Watcher& watcher, const Request& request, bool dismissed) {
  const std::string_view id = request.path_part("id");
  const Caller& caller = request.caller;
  INGLE_ASSIGN(const bool is_there, dismissed
                                        ? watcher.table().dismiss(caller.tenant, id, caller.token_name, store.now())
                                        : watcher.table().bring_back(caller.tenant, id));
  if (!is_there) {
    return error_response(404, "not_found",
                          fmt::format("there is no finding {}; a later search may have dropped it", in_quotes(id)),
                          ErrorStyle::kNested);
  }
  INGLE_TRY(watcher.refresh_metrics());
  return json_response("{}\n");
}

}  // namespace

void add_finding_routes(Routes& routes, Store& store, Watcher& watcher) {
  const auto get = [&store, &watcher](const Request& request) { return list(store, watcher, request); };
  const auto setter = [&store, &watcher](bool dismissed) {
    return [&store, &watcher, dismissed](const Request& request) {
      return set_dismissed(store, watcher, request, dismissed);
    };
  };
  routes.push_back({"GET", "/api/v1/findings", Scope::kRead, Lane::kQuery, get});
  routes.push_back({"PUT", "/api/v1/findings/{id}/dismissal", Scope::kTriage, Lane::kQuery, setter(true)});
  routes.push_back({"DELETE", "/api/v1/findings/{id}/dismissal", Scope::kTriage, Lane::kQuery, setter(false)});
}

}  // namespace ingle
