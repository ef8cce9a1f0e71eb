#include "report/json.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

template <class Item, class Fill>
Response page_response(const Query& query, std::string_view list, const Page<Item>& page, Fill fill) {
  return json_response(json_object([&](JsonWriter& json) {
    json.key(list).objects(page.items, [&](const Item& item) { fill(json, item); });
    json.field("count", page.count);
    json.field("has_more", page.has_more);
    write_range(json, query.range());
    json.key("warnings").array(query.damage());
  }));
}

// {"`list`": [{"`key`": value, "processes": N}]} for the values of one label.
Result<Response> values_response(const Request& request, Query& query, std::string_view label, std::string_view list,
                                 std::string_view key) {
  INGLE_ASSIGN(const Paging paging, paging_of(request));
  INGLE_ASSIGN(const Page<LabelValue> page, label_values(query, std::string(label), paging));
  return page_response(query, list, page, [&](JsonWriter& json, const LabelValue& item) {
    json.field(key, item.value);
    json.field("processes", item.processes);
  });
}

Result<Response> services(const Request& request, Query& query) {
  return values_response(request, query, kServiceLabel, "services", "name");
}

Result<Response> values(const Request& request, Query& query) {
  INGLE_ASSIGN(const std::string_view name, required_parameter(request, "name", "give a label's name"));
  return values_response(request, query, name, "values", "value");
}

Result<Response> names(const Request& request, Query& query) {
  INGLE_ASSIGN(const Paging paging, paging_of(request));
  return page_response(query, "labels", label_names(query, paging), [](JsonWriter& json, const LabelName& item) {
    json.field("name", item.name);
    json.field("value_count", item.value_count);
    json.field("on_samples", item.on_samples);
  });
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

}  // namespace

void add_label_routes(QueryRoutes& routes) {
  routes.add("services", services);
  routes.add("types", types);
  routes.add("labels", names);
  routes.add("label-values", values);
}

}  // namespace ingle
