#include "report/json.h"

#include <algorithm>

#include "analysis/subject.h"

namespace ingle {
namespace {

void write_boxes(JsonWriter& json, const FlameGraph& graph) {
  const std::vector<FlameGraph::Box>& boxes = graph.boxes;
  const auto column = [&](std::string_view name, auto get) {
    json.key(name).array(boxes, [&](const FlameGraph::Box& box) { json.value(get(box)); });
  };
  column("parent", [](const auto& box) { return box.parent; });
  column("name", [](const auto& box) { return box.name; });
  column("self", [](const auto& box) { return box.self; });
  column("total", [](const auto& box) { return box.total; });
  column("inlined", [](const auto& box) { return box.inlined ? 1 : 0; });
  if (std::any_of(boxes.begin(), boxes.end(), [](const auto& box) { return box.folded; }))
    column("folded", [](const auto& box) { return box.folded ? 1 : 0; });
  if (!graph.scale) return;
  column("base_self", [](const auto& box) { return box.base_self; });
  column("base_total", [](const auto& box) { return box.base_total; });
  column("change", [](const auto& box) { return int{box.change}; });
}

void write_cost(JsonWriter& json, const FunctionCost& function) {
  json.field("name", function.name);
  json.field("self", function.self);
  json.field("total", function.total);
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
    write_range(json, coverage->range);
    json.field("covered_seconds", coverage->covered_seconds);
    json.field("rate", coverage->rate);
    json.key("gaps").objects(coverage->gaps, [&](const TimeRange& gap) { write_range(json, gap); });
    if (coverage->snapshots) json.field("snapshots", true);
  }
  json.key("warnings").array(summary.warnings);
}

void write_range(JsonWriter& json, TimeRange range) {
  json.field("from", to_seconds(range.from));
  json.field("to", to_seconds(range.to));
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
  return json_object([&](JsonWriter& json) { write_top(json, summary, types, top); });
}

void write_top(JsonWriter& json, const Summary& summary, const std::vector<TypeTotal>& types, const Top& top) {
  json.key("sample_types").objects(types, [&](const TypeTotal& entry) {
    json.field("type", entry.type.name);
    json.field("unit", entry.type.unit);
    json.field("total", entry.total);
  });
  write_summary(json, summary);
  if (top.group_by != "function") json.field("group_by", top.group_by);
  json.field("function_count", top.function_count);
  json.key("functions").objects(top.functions, [&](const FunctionCost& function) {
    write_cost(json, function);
    if (top.places.empty()) return;
    const Top::Place& place = top.places[&function - top.functions.data()];
    json.field("package", place.package);
    json.field("file", place.file);
  });
  if (top.categories.empty()) return;
  auto total = top.categories.begin();
  json.key("categories").objects(all_categories(), [&](const Category& category) {
    json.field("name", category.name);
    json.field("total", *total++);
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
      write_cost(json, function.cost);
      json.key("callers").objects(function.callers, write_edge);
      json.key("callees").objects(function.callees, write_edge);
    });
  });
}

std::string call_graph_json(const Summary& summary, const CallGraph& graph) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.field("function_count", graph.function_count);
    auto package = graph.packages.begin();
    json.key("functions").objects(graph.functions, [&](const FunctionCost& function) {
      write_cost(json, function);
      json.field("package", *package++);
    });
    json.key("calls").objects(graph.calls, [&](const CallGraph::Call& call) {
      json.field("caller", call.caller);
      json.field("callee", call.callee);
      json.field("total", call.total);
      json.field("indirect", call.indirect);
    });
  });
}

std::string flame_graph_json(const Summary& summary, const FlameGraph& graph) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.field("omitted_nodes", graph.omitted_boxes);
    if (graph.matched) json.field("matched", graph.matched);
    if (graph.scale) json.field("scale", graph.scale->name);
    if (graph.scale) json.field("exposure", graph.scale->exposure);
    json.key("names").array(graph.names);
    json.key("packages").array(graph.packages);
    json.key("nodes").object([&] { write_boxes(json, graph); });
  });
}

std::string breakdown_json(const Summary& summary, const Breakdown& breakdown) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.field("label", breakdown.label);
    json.field("value_count", breakdown.row_count);
    json.key("values").objects(breakdown.rows, [&](const BreakdownRow& row) {
      json.field("value", row.value);
      json.field("total", row.total);
      json.field("share", row.share);
      json.field("level", row.level);
      json.field("processes", row.processes);
      json.field("profiles", row.profiles);
      json.field("score", row.score);
      json.field("unusual", row.unusual);
    });
  });
}

std::string timeline_json(const Summary& summary, const Timeline& timeline) {
  return json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.field("step", to_seconds(timeline.step));
    if (timeline.archived_until) json.field("archived_until", to_seconds(*timeline.archived_until));
    json.key("series").objects(timeline.lines, [&](const Timeline::Line& line) {
      write_labels(json, line.group.empty() ? Labels() : Labels{{timeline.group_by, line.group}});
      json.key("points").objects(line.points, [&](const Timeline::Point& point) {
        json.field("time", to_seconds(point.time));
        json.field("value", point.value);
        if (point.share) json.field("share", point.share);
      });
    });
  });
}

}  // namespace ingle
