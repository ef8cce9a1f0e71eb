#include "jobs/pins.h"
#include "report/json.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

void write_pin(JsonWriter& json, const Pin& pin) {
  json.field("name", pin.row.name);
  json.field("selector", pin.row.selector);
  write_range(json, pin.row.range);
  json.field("created", to_seconds(pin.row.created));
  json.field("profiles", pin.profiles);
  json.field("bytes", pin.bytes);
}

}  // namespace

void add_pin_routes(Routes& routes, Store& store) {
  const auto list = [&store](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const std::vector<Pin> pins, list_pins(store, request.caller.tenant));
    return json_response(json_object(
        [&](JsonWriter& json) { json.key("pins").objects(pins, [&](const Pin& pin) { write_pin(json, pin); }); }));
  };
  // Copying a week may take minutes, so it has no deadline.
  const auto create = [&store](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const Selection selection, selection_of(request, store.now()));
    INGLE_ASSIGN(const Pin pin, create_pin(store, std::string(request.parameter("name")), selection,
                                           Deadline(0, request.is_abandoned)));
    return json_response(json_object([&](JsonWriter& json) { write_pin(json, pin); }));
  };
  const auto remove = [&store](const Request& request) -> Result<Response> {
    INGLE_TRY(delete_pin(store, request.caller.tenant, request.parameter("name")));
    return json_response("{}\n");
  };
  routes.push_back({"GET", "/api/v1/pins", Scope::kRead, Lane::kQuery, list});
  routes.push_back({"POST", "/api/v1/pins", Scope::kTriage, Lane::kQuery, create});
  routes.push_back({"DELETE", "/api/v1/pins", Scope::kManage, Lane::kQuery, remove});
}

}  // namespace ingle
