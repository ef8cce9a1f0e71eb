#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "runs/limits.h"
#include "runs/submission.h"
#include "server/api/parameters.h"
#include "server/lnt/bodies.h"
#include "server/lnt/routes.h"
#include "server/lnt/routing.h"

namespace ingle {
namespace {

using runs::Catalog;

// `true` or `false`, or nothing if it is absent.
Result<std::optional<bool>> either_parameter(const Request& request, std::string_view name) {
  const std::string text = to_lower(trim(request.parameter(name)));
  if (text.empty()) return std::nullopt;
  if (text == "true" || text == "false") return text == "true";
  return fail(Fault::kUsage, fmt::format("{}: {} is not one of false, true", name, in_quotes(text)));
}

// The order of a list, as one of its keys with or without a minus before it. The first key is the default.
struct Order {
  size_t key = 0;
  bool descending = false;
};

Result<Order> order_of(const Request& request, std::initializer_list<const char*> keys) {
  std::vector<std::string> choices;
  for (const char* key : keys) choices.insert(choices.end(), {key, std::string("-") + key});
  INGLE_ASSIGN(const size_t choice, choice_parameter(request, "sort", choices));
  return Order{choice / 2, choice % 2 == 1};
}

// A cursor names its order, since a place means nothing in another.
std::string cursor_prefix(Order order) { return fmt::format("{}{}", order.key, order.descending ? 'd' : 'a'); }

Result<runs::Paging> page_asked(const Request& request, Order order) {
  runs::Paging paging{.descending = order.descending};
  INGLE_ASSIGN(paging.limit, count_parameter(request, "limit", paging.limit));
  if (paging.limit == 0 || paging.limit > runs::kMaxPageItems)
    return fail(Fault::kUsage, fmt::format("limit: it must be from 1 to {}", runs::kMaxPageItems));
  const std::string_view cursor = request.parameter("cursor");
  if (cursor.empty()) return paging;
  const std::string prefix = cursor_prefix(order);
  if (cursor.starts_with(prefix)) paging.after = parse_integer(cursor.substr(prefix.size()));
  if (paging.after) return paging;
  return fail(Fault::kUsage, fmt::format("cursor: {} is not one that this list gave in this order", in_quotes(cursor)));
}

template <class Item>
void write_items(JsonWriter& json, const std::vector<Item>& items) {
  json.key("items").objects(items, [&](const Item& item) { write_members(json, item); });
}

template <class Item>
Result<Response> item_response(const Result<Item>& item) {
  if (!item) return Failure(item.error());
  return json_response(json_object([&](JsonWriter& json) { write_members(json, *item); }));
}

template <class Item>
Result<Response> list_response(const Result<std::vector<Item>>& items) {
  if (!items) return Failure(items.error());
  return json_response(json_object([&](JsonWriter& json) { write_items(json, *items); }));
}

template <class Item>
Result<Response> page_response(const Result<runs::Page<Item>>& page, Order order) {
  if (!page) return Failure(page.error());
  return json_response(json_object([&](JsonWriter& json) {
    write_items(json, page->items);
    json.key("cursor").object([&] {
      json.field("next", page->next ? std::optional(cursor_prefix(order) + std::to_string(*page->next)) : std::nullopt);
      json.field("previous", std::nullopt);
    });
  }));
}

Response conflict_response(const runs::Conflict& conflict) {
  return error_response(409, conflict.code, conflict.message, ErrorStyle::kLnt);
}

Result<Response> list_suites(Catalog& catalog, const Request& request) {
  return list_response(catalog.suites(request.caller.tenant));
}

Result<Response> get_suite(Catalog& catalog, const Request& request) {
  return item_response(catalog.suite(suite_of(request)));
}

// Machines without a run come last in either direction, and ties stay in the order of their names.
Result<Response> list_machines(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const Order order, order_of(request, {"name", "last_run_at"}));
  INGLE_ASSIGN(const std::optional<bool> tracked, either_parameter(request, "tracked"));
  INGLE_ASSIGN(std::vector<runs::Machine> machines, catalog.machines(suite_of(request), request.parameter("search")));
  std::erase_if(machines, [&](const runs::Machine& machine) { return tracked == !machine.tracked; });
  std::stable_sort(machines.begin(), machines.end(), [&](const runs::Machine& a, const runs::Machine& b) {
    if (order.key == 0) return order.descending && a.name > b.name;
    if (!a.last_run_at || !b.last_run_at) return a.last_run_at.has_value();
    return order.descending ? a.last_run_at > b.last_run_at : a.last_run_at < b.last_run_at;
  });
  return list_response<runs::Machine>(std::move(machines));
}

Result<Response> get_machine(Catalog& catalog, const Request& request) {
  return item_response(catalog.machine(suite_of(request), request.path_part("name")));
}

Result<Response> edit_machine(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const runs::JsonTree changes, runs::parse_json_object(request.body));
  const auto edit = [&](runs::Machine& machine) { return apply_changes(changes.root, machine); };
  return item_response(catalog.edit_machine(suite_of(request), request.path_part("name"), edit));
}

Result<Response> list_commits(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const Order order, order_of(request, {"first_seen", "ordinal"}));
  INGLE_ASSIGN(const runs::Paging paging, page_asked(request, order));
  runs::CommitFilter filter{.machine = std::string(request.parameter("machine")),
                            .search = std::string(request.parameter("search")),
                            .by_ordinal = order.key == 1};
  INGLE_ASSIGN(filter.has_profiles, either_parameter(request, "has_profiles"));
  return page_response(catalog.commits(suite_of(request), filter, paging), order);
}

Result<Response> commit_with_neighbours(Catalog& catalog, const runs::SuiteKey& suite, const runs::Commit& commit) {
  runs::Page<runs::Commit> previous;
  runs::Page<runs::Commit> next;
  if (commit.ordinal) {
    INGLE_ASSIGN(previous, catalog.commits(suite, {.by_ordinal = true}, {commit.ordinal, 1, true}));
    INGLE_ASSIGN(next, catalog.commits(suite, {.by_ordinal = true}, {commit.ordinal, 1, false}));
  }
  return json_response(json_object([&](JsonWriter& json) {
    const auto write_neighbour = [&](std::string_view key, const std::vector<runs::Commit>& found) {
      found.empty() ? json.field(key, std::nullopt) : json.key(key).object([&] { write_members(json, found[0]); });
    };
    write_members(json, commit);
    write_neighbour("previous", previous.items);
    write_neighbour("next", next.items);
  }));
}

Result<Response> get_commit(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const runs::Commit commit, catalog.commit(suite_of(request), request.path_part("value")));
  return commit_with_neighbours(catalog, suite_of(request), commit);
}

Result<Response> edit_commit(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const runs::JsonTree changes, runs::parse_json_object(request.body));
  const auto edit = [&](runs::Commit& commit) { return apply_changes(changes.root, commit); };
  INGLE_ASSIGN(const auto outcome, catalog.edit_commit(suite_of(request), request.path_part("value"), edit));
  if (const auto* conflict = std::get_if<runs::Conflict>(&outcome)) return conflict_response(*conflict);
  return commit_with_neighbours(catalog, suite_of(request), std::get<runs::Commit>(outcome));
}

Result<Response> list_runs(Catalog& catalog, const Request& request, Nanos now) {
  INGLE_ASSIGN(const Order order, order_of(request, {"submitted_at"}));
  INGLE_ASSIGN(const runs::Paging paging, page_asked(request, order));
  runs::RunFilter filter{std::string(request.parameter("machine")), std::string(request.parameter("commit")),
                         std::string(request.parameter("search"))};
  INGLE_ASSIGN(filter.after, time_parameter(request, "after", now));
  INGLE_ASSIGN(filter.before, time_parameter(request, "before", now));
  INGLE_ASSIGN(filter.has_profiles, either_parameter(request, "has_profiles"));
  return page_response(catalog.runs(suite_of(request), filter, paging), order);
}

Result<Response> get_run(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const runs::Run run, catalog.run(suite_of(request), request.path_part("uuid")));
  return json_response(run_with_parameters(run));
}

Result<Response> list_samples(Catalog& catalog, const Request& request) {
  INGLE_ASSIGN(const runs::Paging paging, page_asked(request, {}));
  return page_response(catalog.samples(suite_of(request), request.path_part("uuid"), request.parameter("test"), paging),
                       {});
}

Result<Response> list_profiles(Catalog& catalog, const Request& request) {
  return list_response(catalog.profiles(suite_of(request), request.path_part("uuid")));
}

Result<Response> submit_run(runs::RunStore& store, const Request& request) {
  INGLE_ASSIGN(const auto outcome, store.submit(suite_of(request), request.body));
  if (const auto* conflict = std::get_if<runs::Conflict>(&outcome)) return conflict_response(*conflict);
  const auto& run = std::get<runs::Run>(outcome);
  return Response{201, "application/json", run_with_parameters(run), {{"Location", request.path + '/' + run.uuid}}};
}

Result<Response> delete_run(runs::RunStore& store, const Request& request) {
  INGLE_TRY(store.remove(suite_of(request), request.path_part("uuid")));
  return Response{204};
}

}  // namespace

void add_lnt_run_routes(Routes& routes, runs::RunStore& store, const Clock& clock) {
  runs::Catalog& catalog = store.catalog();
  const auto add = [&](const char* method, const char* path, Scope scope, auto handle, auto& subject) -> Route& {
    Route& route = routes.emplace_back(lnt_route(
        method, path, scope, [handle, &subject](const Request& request) { return handle(subject, request); }));
    if (scope != Scope::kRead) route.lane = Lane::kUpload;
    return route;
  };
  const auto list_runs_now = [&clock](runs::Catalog& of, const Request& request) {
    return list_runs(of, request, clock.now());
  };
  add("GET", "/api/suites", Scope::kRead, list_suites, catalog);
  add("GET", "/api/suites/{suite}", Scope::kRead, get_suite, catalog);
  add("GET", "/api/suites/{suite}/machines", Scope::kRead, list_machines, catalog);
  add("GET", "/api/suites/{suite}/machines/{name}", Scope::kRead, get_machine, catalog);
  add("PATCH", "/api/suites/{suite}/machines/{name}", Scope::kManage, edit_machine, catalog);
  add("GET", "/api/suites/{suite}/commits", Scope::kRead, list_commits, catalog);
  add("GET", "/api/suites/{suite}/commits/{value}", Scope::kRead, get_commit, catalog);
  add("PATCH", "/api/suites/{suite}/commits/{value}", Scope::kManage, edit_commit, catalog);
  add("GET", "/api/suites/{suite}/runs", Scope::kRead, list_runs_now, catalog);
  add("POST", "/api/suites/{suite}/runs", Scope::kSubmit, submit_run, store).max_body_bytes = runs::kSubmissionBytes;
  add("GET", "/api/suites/{suite}/runs/{uuid}", Scope::kRead, get_run, catalog);
  add("DELETE", "/api/suites/{suite}/runs/{uuid}", Scope::kManage, delete_run, store);
  add("GET", "/api/suites/{suite}/runs/{uuid}/samples", Scope::kRead, list_samples, catalog);
  add("GET", "/api/suites/{suite}/runs/{uuid}/profiles", Scope::kRead, list_profiles, catalog);
}

}  // namespace ingle
