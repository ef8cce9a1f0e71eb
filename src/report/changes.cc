#include "report/changes.h"

#include "report/json.h"
#include "report/json_parts.h"

namespace ingle {
namespace {

void write_side(JsonWriter& json, std::string_view name, const FoundChange::Side& side) {
  json.key(name).object([&] {
    json.field("query", side.selector);
    write_range(json, side.range);
  });
}

void write_deploy(JsonWriter& json, const std::optional<Deploy>& deploy) {
  if (!deploy) return json.field("deploy", std::nullopt);
  json.key("deploy").object([&] {
    json.field("label", deploy->label);
    json.field("from", deploy->from);
    json.field("to", deploy->to);
    json.field("start", deploy->rollout.from / kSecond);
    json.field("end", deploy->rollout.to / kSecond);
  });
}

}  // namespace

void write_change(JsonWriter& json, const FoundChange& change, const SampleType& type) {
  json.field("function", change.function);
  json.field("whole_service", change.is_of_whole_service);
  json.field("time", change.time / kSecond);
  json.field("direction", change.delta() > 0 ? "up" : "down");
  json.field("delta", change.delta());
  json.field("service", change.service);
  write_type(json, type);
  json.field("before", change.before);
  json.field("after", change.after);
  if (const Nanos unit = nanoseconds_in(type.unit); unit != 0 && type.name == "cpu")
    json.field("cores", change.delta() * to_seconds(unit));
  json.field("percent", change.before > 0 ? std::optional(100 * change.delta() / change.before) : std::nullopt);
  json.field("share", change.share);
  json.key("through").array(change.through);
  write_deploy(json, change.deploy);
  json.key("evidence").object([&] {
    write_side(json, "base", change.base);
    write_side(json, "target", change.target);
  });
  json.key("chart").object([&] {
    json.field("step", kHour / kSecond);
    json.key("points").objects(change.chart, [&](const FoundChange::Point& point) {
      json.field("time", point.time / kSecond);
      json.field("value", point.level);
      json.field("share", point.share);
    });
  });
}

std::string changes_json(const FoundChanges& found, size_t limit) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, found.summary);
    json.key("history").object([&] {
      json.field("enough", found.history.enough());
      json.field("have", found.history.have / kSecond);
      json.field("need", found.history.need / kSecond);
      json.field("message", found.history.message);
    });
    json.field("change_count", found.changes.size());
    json.key("changes").objects(first_of(found.changes, limit),
                                [&](const FoundChange& change) { write_change(json, change, found.summary.type); });
  });
}

}  // namespace ingle
