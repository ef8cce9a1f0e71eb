#include "server/grafana/stack_formats.h"

#include <fmt/core.h>

#include "analysis/call_graph.h"
#include "base/text.h"
#include "formats/pprof.h"
#include "formats/pprof_message.h"
#include "report/quantity.h"

namespace ingle::grafana {
namespace {

// Items are numbered from 1, and none is 0.
uint64_t id_of(pprof::Index index) { return index == pprof::kNone ? 0 : index + 1; }

template <class Item>
uint64_t id_of(const Item& item, const std::vector<Item>& list) {
  return id_of(&item - list.data());
}

void write_type(MessageWriter& out, const pprof::ValueType& type) {
  out.unsigned_integer({1, "type"}, type.type);
  out.unsigned_integer({2, "unit"}, type.unit);
}

void write_samples(MessageWriter& out, const pprof::Message& in) {
  std::vector<int64_t> ids;
  out.messages({2, "sample"}, in.samples, [&](const pprof::Sample& sample) {
    ids.clear();
    for (const pprof::Index location : in.stack_of(sample)) ids.push_back(static_cast<int64_t>(id_of(location)));
    out.integers({1, "locationId"}, ids);
    out.integers({2, "value"}, in.values_of(sample));
  });
}

void write_mappings(MessageWriter& out, const pprof::Message& in) {
  out.messages({3, "mapping"}, in.mappings, [&](const pprof::Mapping& mapping) {
    out.unsigned_integer({1, "id"}, id_of(mapping, in.mappings));
    out.unsigned_integer({2, "memoryStart"}, mapping.start);
    out.unsigned_integer({3, "memoryLimit"}, mapping.limit);
    out.unsigned_integer({4, "fileOffset"}, mapping.offset);
    out.unsigned_integer({5, "filename"}, mapping.file);
    out.unsigned_integer({6, "buildId"}, mapping.build_id);
    out.flag({7, "hasFunctions"}, mapping.has_functions);
    out.flag({8, "hasFilenames"}, mapping.has_filenames);
    out.flag({9, "hasLineNumbers"}, mapping.has_line_numbers);
    out.flag({10, "hasInlineFrames"}, mapping.has_inline_frames);
  });
}

void write_code(MessageWriter& out, const pprof::Message& in) {
  out.messages({4, "location"}, in.locations, [&](const pprof::Location& location) {
    out.unsigned_integer({1, "id"}, id_of(location, in.locations));
    out.unsigned_integer({2, "mappingId"}, id_of(location.mapping));
    out.unsigned_integer({3, "address"}, location.address);
    out.messages({4, "line"}, in.lines_of(location), [&](const pprof::Line& line) {
      out.unsigned_integer({1, "functionId"}, id_of(line.function));
      out.integer({2, "line"}, line.line);
    });
  });
  out.messages({5, "function"}, in.functions, [&](const pprof::Function& function) {
    out.unsigned_integer({1, "id"}, id_of(function, in.functions));
    out.unsigned_integer({2, "name"}, function.name);
    out.unsigned_integer({3, "systemName"}, function.system_name);
    out.unsigned_integer({4, "filename"}, function.file);
    out.integer({5, "startLine"}, function.start_line);
  });
}

std::string in_dot_quotes(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out;
}

}  // namespace

// Also protobuf is written anew, since generated clients refuse the bad UTF-8 that a pprof file may hold.
Status write_pprof_fields(MessageWriter& out, const Profile& profile) {
  const std::string bytes = write_pprof(profile);
  INGLE_ASSIGN(const pprof::Message in, pprof::parse(bytes));
  out.messages({1, "sampleType"}, in.sample_types, [&](const pprof::ValueType& type) { write_type(out, type); });
  write_samples(out, in);
  write_mappings(out, in);
  write_code(out, in);
  out.texts({6, "stringTable"}, std::vector<std::string>(in.strings.begin(), in.strings.end()));
  out.integer({9, "timeNanos"}, in.time_nanos);
  out.integer({10, "durationNanos"}, in.duration_nanos);
  out.message({11, "periodType"}, [&] { write_type(out, in.period_type); });
  out.integer({12, "period"}, in.period);
  out.unsigned_integer({14, "defaultSampleType"}, in.default_sample_type);
  return {};
}

std::string dot_graph(const Profile& profile, int64_t max_nodes) {
  constexpr size_t kDefaultFunctions = 100;
  const Column& column = profile.columns[0];
  const CallGraph graph = call_graph(profile, column, {}, max_nodes > 0 ? max_nodes : kDefaultFunctions);
  if (graph.functions.empty()) return "";
  const auto cost = [&](Number value) {
    return in_dot_quotes(
        fmt::format("{} ({})", format_quantity(value, column.type.unit), format_share(value, column.total())));
  };
  std::string out = "digraph \"" + in_dot_quotes(column.type.name) + "\" {\nnode [shape=box]\n";
  for (size_t i = 0; i < graph.functions.size(); ++i) {
    const FunctionCost& function = graph.functions[i];
    out += fmt::format("N{} [label=\"{}\\n{}\\nof {}\"]\n", i, in_dot_quotes(function.name), cost(function.self),
                       cost(function.total));
  }
  for (const CallGraph::Call& call : graph.calls) {
    out += fmt::format("N{} -> N{} [label=\"{}\"{}]\n", call.caller, call.callee, cost(call.total),
                       call.indirect ? " style=dotted" : "");
  }
  return out + "}\n";
}

}  // namespace ingle::grafana
