#include "report/json.h"

namespace ingle {
namespace {

void write_boxes(JsonWriter& json, const std::vector<FlameGraph::Box>& boxes) {
  const auto column = [&](std::string_view name, auto get) {
    json.key(name).array(boxes, [&](const FlameGraph::Box& box) { json.value(get(box)); });
  };
  column("parent", [](const auto& box) { return box.parent; });
  column("name", [](const auto& box) { return box.name; });
  column("self", [](const auto& box) { return box.self; });
  column("total", [](const auto& box) { return box.total; });
  column("inlined", [](const auto& box) { return box.inlined ? 1 : 0; });
}

}  // namespace

void write_summary(JsonWriter& json, const Summary& summary) {
  write_type(json, summary.type);
  json.field("total", summary.total);
  if (summary.unfiltered_total) json.field("unfiltered_total", summary.unfiltered_total);
  if (summary.work) json.field("work", summary.work);
  json.field("profiles", summary.profiles);
  if (const auto& coverage = summary.coverage) {
    json.field("processes", coverage->processes);
    json.field("from", to_seconds(coverage->range.from));
    json.field("to", to_seconds(coverage->range.to));
    json.field("covered_seconds", coverage->covered_seconds);
    json.field("rate", coverage->rate);
  }
  json.key("warnings").array(summary.warnings);
}

void write_type(JsonWriter& json, const SampleType& type) {
  json.field("type", type.name);
  json.field("unit", type.unit);
  json.field("kind", type.kind == Kind::kGauge ? "gauge" : "counter");
}

void write_labels(JsonWriter& json, const Labels& labels) {
  json.key("labels").object([&] {
    for (const auto& [name, value] : labels) json.field(name, value);
  });
}

std::string top_json(const Summary& summary, const std::vector<TypeTotal>& types, const Top& top) {
  return json_object([&](JsonWriter& json) {
    json.key("sample_types").objects(types, [&](const TypeTotal& entry) {
      json.field("type", entry.type.name);
      json.field("unit", entry.type.unit);
      json.field("total", entry.total);
    });
    write_summary(json, summary);
    if (top.group_by != "function") json.field("group_by", top.group_by);
    json.field("function_count", top.function_count);
    json.key("functions").objects(top.functions, [&](const FunctionCost& function) {
      json.field("name", function.name);
      json.field("self", function.self);
      json.field("total", function.total);
    });
  });
}

std::string calls_json(const Summary& summary, const Calls& calls) {
  return json_object([&](JsonWriter& json) {
    const auto write_edge = [&](const CallEdge& edge) {
      json.field("name", edge.name);
      json.field("total", edge.total);
      json.field("inlined", edge.inlined);
    };
    write_summary(json, summary);
    json.field("function_count", calls.function_count);
    json.key("functions").objects(calls.functions, [&](const FunctionCalls& function) {
      json.field("name", function.cost.name);
      json.field("self", function.cost.self);
      json.field("total", function.cost.total);
      json.key("callers").objects(function.callers, write_edge);
      json.key("callees").objects(function.callees, write_edge);
    });
  });
}

std::string flame_graph_json(const Summary& summary, const FlameGraph& graph) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.field("omitted_nodes", graph.omitted_boxes);
    json.key("names").array(graph.names);
    json.key("nodes").object([&] { write_boxes(json, graph.boxes); });
  });
}

std::string timeline_json(const Summary& summary, const Timeline& timeline) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.field("step", to_seconds(timeline.step));
    json.key("series").objects(timeline.lines, [&](const Timeline::Line& line) {
      write_labels(json, line.labels);
      json.key("points").objects(line.points, [&](const Timeline::Point& point) {
        json.field("time", to_seconds(point.time));
        json.field("value", point.value);
      });
    });
  });
}

}  // namespace ingle
