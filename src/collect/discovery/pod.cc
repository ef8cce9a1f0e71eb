#include "collect/discovery/pod.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"

namespace ingle {
namespace {

// A value that may be missing. The API leaves out what is empty, so a missing value reads as empty.
using Json = simdjson::simdjson_result<simdjson::dom::element>;

constexpr int64_t kGone = 410;

template <class T>
T value_of(const Json& json) {
  T value{};
  return json.get(value) == simdjson::SUCCESS ? value : T{};
}

std::string text_of(const Json& json) { return std::string(value_of<std::string_view>(json)); }

std::vector<Json> items_of(const Json& json) {
  std::vector<Json> items;
  simdjson::dom::array array;
  if (json.get(array) != simdjson::SUCCESS) return items;
  for (const simdjson::dom::element item : array) items.emplace_back(simdjson::dom::element(item));
  return items;
}

Labels labels_of(const Json& json) {
  Labels labels;
  simdjson::dom::object object;
  if (json.get(object) != simdjson::SUCCESS) return labels;
  for (const auto [name, value] : object) labels.emplace(name, text_of(simdjson::dom::element(value)));
  return labels;
}

// The first item of a list whose `key` has this value.
Json item_with(const Json& list, const char* key, std::string_view value) {
  for (const Json& item : items_of(list)) {
    if (value_of<std::string_view>(item[key]) == value) return item;
  }
  return simdjson::NO_SUCH_FIELD;
}

void read_containers(const Json& specs, const Json& statuses, bool is_init, Pod& pod) {
  for (const Json& spec : items_of(specs)) {
    const Json status = item_with(statuses, "name", text_of(spec["name"]));
    if (is_init && !status["state"]["running"].is_object()) continue;
    Container container{text_of(spec["name"]), text_of(spec["image"]), text_of(status["containerID"]), is_init};
    for (const Json& port : items_of(spec["ports"])) {
      container.ports.push_back(
          {text_of(port["name"]), std::to_string(value_of<int64_t>(port["containerPort"])), text_of(port["protocol"])});
    }
    pod.containers.push_back(std::move(container));
  }
}

Pod read_pod(const Json& json) {
  const Json metadata = json["metadata"];
  const Json spec = json["spec"];
  const Json status = json["status"];
  Pod pod{.name_space = text_of(metadata["namespace"]),
          .name = text_of(metadata["name"]),
          .uid = text_of(metadata["uid"]),
          .ip = text_of(status["podIP"]),
          .host_ip = text_of(status["hostIP"]),
          .node = text_of(spec["nodeName"]),
          .phase = text_of(status["phase"]),
          .labels = labels_of(metadata["labels"]),
          .annotations = labels_of(metadata["annotations"])};
  const std::string ready = text_of(item_with(status["conditions"], "type", "Ready")["status"]);
  if (!ready.empty()) pod.ready = to_lower(ready);
  for (const Json& owner : items_of(metadata["ownerReferences"])) {
    if (!value_of<bool>(owner["controller"])) continue;
    pod.controller_kind = text_of(owner["kind"]);
    pod.controller_name = text_of(owner["name"]);
  }
  read_containers(spec["containers"], status["containerStatuses"], false, pod);
  read_containers(spec["initContainers"], status["initContainerStatuses"], true, pod);
  return pod;
}

Failure not_expected(std::string_view what, std::string_view json) {
  return fail(Fault::kBadInput, fmt::format("expected {}, but got {}", what, in_quotes(json)));
}

}  // namespace

Result<PodPage> parse_pod_page(std::string_view json) {
  simdjson::dom::parser parser;
  const Json list = parser.parse(json.data(), json.size());
  if (!list["items"].is_array() && text_of(list["kind"]) != "PodList") return not_expected("a list of pods", json);
  PodPage page{.version = text_of(list["metadata"]["resourceVersion"]), .next = text_of(list["metadata"]["continue"])};
  for (const Json& item : items_of(list["items"])) page.pods.push_back(read_pod(item));
  return page;
}

Result<PodEvent> parse_pod_event(std::string_view json) {
  using Type = PodEvent::Type;
  simdjson::dom::parser parser;
  const Json event = parser.parse(json.data(), json.size());
  const Json object = event["object"];
  const std::string type = text_of(event["type"]);
  const std::string version = text_of(object["metadata"]["resourceVersion"]);
  if (type == "ADDED" || type == "MODIFIED") return PodEvent{Type::kChanged, read_pod(object), version};
  if (type == "DELETED") return PodEvent{Type::kDeleted, read_pod(object), version};
  if (type == "BOOKMARK") return PodEvent{Type::kBookmark, {}, version};
  if (type != "ERROR") return not_expected("an event of a watch", json);
  if (value_of<int64_t>(object["code"]) == kGone) return PodEvent{Type::kExpired};
  return fail(Fault::kUnavailable, fmt::format("the watch failed: {}", in_quotes(text_of(object["message"]))));
}

std::string parse_refusal(std::string_view json) {
  simdjson::dom::parser parser;
  return text_of(parser.parse(json.data(), json.size())["message"]);
}

}  // namespace ingle
