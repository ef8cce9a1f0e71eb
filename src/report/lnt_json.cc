#include <fmt/core.h>

#include <set>

#include "compare/side_names.h"
#include "report/json_parts.h"
#include "report/lnt_report.h"

namespace ingle {
namespace {

using assembly::CodeComparison;
using assembly::Disassembly;
using assembly::kNone;

std::optional<uint32_t> position(uint32_t at) { return at == kNone ? std::nullopt : std::optional(at); }
// As text, which JavaScript keeps exact.
std::optional<std::string> total_text(const lnt::Index& index, std::string_view counter) {
  const std::optional<uint64_t> total = lnt::total_of(index, counter);
  return total ? std::optional(std::to_string(*total)) : std::nullopt;
}

// `fill(item, its position)` writes an object's fields.
template <class Item, class Fill>
void numbered_objects(JsonWriter& json, const std::vector<Item>& items, Fill fill) {
  json.objects(items, [&](const Item& item) { fill(item, static_cast<size_t>(&item - items.data())); });
}

template <class Fill>
void object_or_null(JsonWriter& json, bool is_there, Fill fill) {
  is_there ? json.object(fill) : json.value(std::nullopt);
}

void write_cost(JsonWriter& json, const assembly::Cost& cost) {
  json.field("share", cost.share);
  json.field("count", cost.count);
}

void write_counter(JsonWriter& json, std::string_view key, std::string_view counter) {
  json.field(key, counter);
  json.field("unit", assembly::unit_of(counter));
}

void write_function(JsonWriter& json, const lnt::Function& function, const assembly::Cost& cost) {
  json.field("name", function.name);
  json.field("length", function.length);
  write_cost(json, cost);
}

void write_pair(JsonWriter& json, const assembly::Pair& at) {
  for (size_t side = 0; side < 2; ++side) json.field(kSideNames[side], position(at[side]));
}

void write_flow(JsonWriter& json, const Disassembly& code) {
  numbered_objects(json.key("blocks"), code.flow.blocks, [&](const assembly::Block& block, size_t i) {
    json.field("first", block.first);
    json.field("length", block.length);
    write_cost(json, code.cost_at(code.block_weights[i]));
    json.field("loop", position(block.loop));
    json.field("padding", block.is_padding);
  });
  json.key("edges").objects(code.flow.edges, [&](const assembly::Edge& edge) {
    const std::string_view label = code.instructions[code.flow.blocks[edge.from].last()].label;
    json.field("from", edge.from);
    json.field("to", position(edge.to));
    json.field("kind", name_of(edge.kind));
    json.field("back", edge.is_back);
    json.field("label", edge.to == kNone ? label : std::string_view());
  });
  numbered_objects(json.key("loops"), code.flow.loops, [&](const assembly::Loop& loop, size_t i) {
    json.field("header", loop.header);
    json.field("parent", position(loop.parent));
    json.field("depth", loop.depth);
    json.field("first", loop.first);
    json.field("last", loop.last);
    json.field("length", loop.length);
    write_cost(json, code.cost_at(code.loop_weights[i]));
    json.key("self").object([&] { write_cost(json, code.cost_at(code.loop_self_weights[i])); });
    json.field("irreducible", loop.is_irreducible);
  });
  json.field("hottest_loop", position(code.hottest_loop()));
}

void write_result(JsonWriter& json, const assembly::TestResult& result) {
  json.field("profile", result.profile);
  json.key("metrics").object([&] {
    for (const auto& metric : result.metrics) {
      json.key(metric.first).object([&] {
        json.field("value", metric.second.value);
        json.field("samples", metric.second.samples);
      });
    }
  });
  json.key("counters").object([&] {
    for (const auto& [name, total] : result.counters) json.field(name, std::to_string(total));
  });
  if (!result.error.empty()) json.field("error", result.error);
}

}  // namespace

void write_disassembly(JsonWriter& json, const Disassembly& code) {
  json.field("name", code.name);
  json.field("counter", code.counter);
  json.field("unit", code.unit);
  write_cost(json, code.cost);
  json.field("architecture", unless_empty(name_of(code.architecture)));
  numbered_objects(json.key("instructions"), code.instructions,
                   [&](const assembly::Instruction& instruction, size_t i) {
                     json.field("address", fmt::format("{:x}", instruction.address));
                     json.field("text", instruction.text);
                     write_cost(json, code.cost_at(code.instruction_weights[i]));
                     json.field("block", code.flow.block_of[i]);
                     if (instruction.target != kNone) json.field("target", instruction.target);
                   });
  write_flow(json, code);
}

void write_functions(JsonWriter& json, const lnt::Index& index, const std::string& counter, uint64_t limit) {
  write_counter(json, "counter", counter);
  json.field("total", total_text(index, counter));
  json.key("counters").objects(lnt::counter_names(index), [&](const std::string& name) {
    write_counter(json, "name", name);
    json.field("total", total_text(index, name));
  });
  json.field("function_count", index.functions.size());
  const std::vector<assembly::FunctionCost> ranked = assembly::rank_functions(index, counter);
  json.key("functions").objects(first_of(ranked, limit), [&](const assembly::FunctionCost& row) {
    write_function(json, index.functions[row.function], row.cost);
  });
}

void write_function_changes(JsonWriter& json, const assembly::ProfileComparison& comparison, uint64_t limit) {
  write_counter(json, "counter", comparison.counter);
  json.field("values", name_of(comparison.values));
  std::set<std::string> counters;
  for (const assembly::ProfileReader& profile : comparison.profiles) {
    for (std::string& name : lnt::counter_names(*profile.index)) counters.insert(std::move(name));
  }
  json.key("counters").objects(counters, [&](const std::string& name) {
    write_counter(json, "name", name);
    for (size_t side = 0; side < 2; ++side)
      json.field(kSideNames[side], total_text(*comparison.profiles[side].index, name));
  });
  json.field("function_count", comparison.functions.size());
  json.key("functions").objects(first_of(comparison.functions, limit), [&](const assembly::FunctionChange& change) {
    const assembly::Pair& at = change.match.at;
    json.field("name", comparison.name_at(at));
    for (size_t side = 0; side < 2; ++side) {
      object_or_null(json.key(kSideNames[side]), at[side] != kNone, [&] {
        write_function(json, comparison.profiles[side].index->functions[at[side]], change.costs[side]);
      });
    }
    json.field("delta", change.delta);
    json.field("match", unless_empty(name_of(change.match.kind)));
  });
}

void write_code_comparison(JsonWriter& json, const CodeComparison& comparison) {
  write_counter(json, "counter", comparison.any_side().counter);
  json.field("values", name_of(comparison.values));
  for (size_t side = 0; side < 2; ++side) {
    object_or_null(json.key(kSideNames[side]), comparison.sides[side].has_value(),
                   [&] { write_disassembly(json, *comparison.sides[side]); });
  }
  json.field("delta", comparison.delta);
  json.key("rows").objects(comparison.rows, [&](const CodeComparison::Row& row) {
    write_pair(json, row.at);
    json.field("kind", name_of(row.kind));
  });
  json.key("summary").object([&] {
    for (size_t kind = 0; kind < comparison.counts.size(); ++kind)
      json.field(name_of(static_cast<CodeComparison::Kind>(kind)), comparison.counts[kind]);
  });
  json.key("blocks").objects(comparison.blocks, [&](const CodeComparison::BlockChange& change) {
    write_pair(json, change.at);
    json.field("delta", change.delta);
  });
  json.key("loops").objects(comparison.loops, [&](const CodeComparison::LoopChange& change) {
    write_pair(json, change.at);
    json.field("delta", change.delta);
    json.field("code_changed", change.code_changed);
    json.field("first_row", change.first_row);
    json.field("last_row", change.last_row);
  });
  json.field("changed_loop", position(comparison.changed_loop));
}

void write_tests(JsonWriter& json, const assembly::TestTable& table) {
  std::vector<assembly::Measure> metrics;
  std::vector<assembly::Measure> counters;
  for (const assembly::Measure& measure : table.measures())
    (measure.is_counter ? counters : metrics).push_back(measure);
  json.key("metrics").array(metrics, [&](const assembly::Measure& metric) { json.value(metric.name); });
  json.key("counters").objects(counters, [&](const assembly::Measure& counter) {
    write_counter(json, "name", counter.name);
  });
  json.key("tests").objects(table.tests, [&](const auto& test) {
    json.field("name", test.first);
    for (size_t side = 0; side < 2; ++side) {
      object_or_null(json.key(kSideNames[side]), test.second[side].has_value(),
                     [&] { write_result(json, *test.second[side]); });
    }
  });
  const auto write_ratios = [&](const std::vector<assembly::Measure>& measures) {
    for (const assembly::Measure& measure : measures) {
      if (const std::optional<double> ratio = table.overall_ratio(measure)) json.field(measure.name, *ratio);
    }
  };
  json.key("overall").object([&] {
    json.key("metrics").object([&] { write_ratios(metrics); });
    json.key("counters").object([&] { write_ratios(counters); });
  });
}

}  // namespace ingle
