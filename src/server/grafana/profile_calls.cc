#include <array>

#include "grafana/levels.h"
#include "grafana/series.h"
#include "grafana/stacks.h"
#include "server/grafana/calls.h"
#include "server/grafana/stack_formats.h"

namespace ingle::grafana {
namespace {

enum Format : size_t { kUnspecified, kFlameGraph, kTree, kDot, kPprof };

constexpr auto kFormats =
    std::to_array<std::string_view>({"PROFILE_FORMAT_UNSPECIFIED", "PROFILE_FORMAT_FLAMEGRAPH", "PROFILE_FORMAT_TREE",
                                     "PROFILE_FORMAT_DOT", "PROFILE_FORMAT_PPROF"});
constexpr auto kAggregations =
    std::to_array<std::string_view>({"TIME_SERIES_AGGREGATION_TYPE_SUM", "TIME_SERIES_AGGREGATION_TYPE_AVERAGE"});
constexpr auto kExemplarTypes = std::to_array<std::string_view>(
    {"EXEMPLAR_TYPE_UNSPECIFIED", "EXEMPLAR_TYPE_NONE", "EXEMPLAR_TYPE_INDIVIDUAL", "EXEMPLAR_TYPE_SPAN"});
constexpr auto kHeatmapTypes = std::to_array<std::string_view>(
    {"HEATMAP_QUERY_TYPE_UNSPECIFIED", "HEATMAP_QUERY_TYPE_INDIVIDUAL", "HEATMAP_QUERY_TYPE_SPAN"});

struct GoPgo {
  uint32_t locations = 0;
  bool join_callees = false;
};

struct MergeRequest {
  StackQuestion stacks;
  int64_t max_nodes = 0;
  size_t format = kUnspecified;
  std::optional<GoPgo> pgo;
};

Question read_question(MessageReader& in, uint32_t start_field) {
  return {in.text({1, "profileTypeID"}), in.text({2, "labelSelector"}), read_times(in, start_field)};
}

// The selector's other half, which overrules the call site, is returned.
std::optional<GoPgo> read_stack_selector(MessageReader& in, uint32_t field, Question& question) {
  std::optional<GoPgo> pgo;
  in.messages({field, "stackTraceSelector"}, [&](MessageReader& selector) {
    selector.messages({1, "callSite"}, [&](MessageReader& location) {
      question.call_site.push_back(location.text({1, "name"}));
    });
    selector.messages({2, "goPgo"}, [&](MessageReader& go) {
      pgo = GoPgo{static_cast<uint32_t>(go.integer({1, "keepLocations"})), go.flag({2, "aggregateCallees"})};
    });
  });
  if (pgo) question.call_site.clear();
  return pgo;
}

MergeRequest read_merge_stacktraces(MessageReader& in) {
  MergeRequest request{{read_question(in, 3), in.texts({11, "spanSelector"}), in.texts({10, "traceIdSelector"}),
                        in.texts({8, "profileIdSelector"})},
                       in.integer({5, "maxNodes"}),
                       in.choice({6, "format"}, kFormats)};
  request.pgo = read_stack_selector(in, 7, request.stacks.question);
  return request;
}

std::optional<Individual> read_exemplar_type(MessageReader& in, uint32_t field) {
  const size_t type = in.choice({field, "exemplarType"}, kExemplarTypes);
  if (type < 2) return std::nullopt;
  return type == 2 ? Individual::kProfile : Individual::kSpan;
}

Result<Stacks> stacks_for(const Call& call, const MergeRequest& request) {
  const Detail detail = request.format == kPprof ? Detail::kLines : Detail::kFunctions;
  INGLE_ASSIGN(Stacks stacks, select_stacks(call.context, request.stacks, detail));
  if (request.pgo) stacks.profile = trimmed_for_pgo(stacks.profile, request.pgo->locations, request.pgo->join_callees);
  return stacks;
}

void write_flame_graph(MessageWriter& out, const FlameTree& tree) {
  const std::array<int64_t, 2>& totals = tree.nodes[0].total;
  out.message({1, "flamegraph"}, [&] {
    out.texts({1, "names"}, tree.names);
    out.messages({2, "levels"}, levels_of(tree), [&](const std::vector<int64_t>& level) {
      out.integers({1, "values"}, level);
    });
    out.integer({3, "total"}, totals[0] + totals[1]);
    out.integer({4, "maxSelf"}, largest_self(tree));
    if (tree.sides == 1) return;
    out.integer({5, "leftTicks"}, totals[0]);
    out.integer({6, "rightTicks"}, totals[1]);
  });
}

Status answer_merge(const Call& call, const MergeRequest& request) {
  INGLE_ASSIGN(const Stacks stacks, stacks_for(call, request));
  MessageWriter& out = call.out;
  Status status;
  if (request.format == kPprof) {
    out.message({5, "pprof"}, [&] {
      out.message({1, "profile"}, [&] { status = write_pprof_fields(out, stacks.profile); });
    });
  } else if (request.format == kDot) {
    out.text({3, "dot"}, dot_graph(stacks.profile, request.max_nodes));
  } else if (request.format == kTree) {
    out.bytes({2, "tree"}, tree_bytes(flame_tree(stacks.profile, request.max_nodes)));
  } else {
    write_flame_graph(out, flame_tree(stacks.profile, request.max_nodes));
  }
  return status;
}

void write_exemplars(MessageWriter& out, const std::vector<Exemplar>& exemplars) {
  if (exemplars.empty()) return;
  out.messages({4, "exemplars"}, exemplars, [&](const Exemplar& exemplar) {
    out.integer({1, "timestamp"}, to_milliseconds(exemplar.profile.start));
    out.text({2, "profileId"}, exemplar.profile.text());
    out.text({3, "spanId"}, exemplar.span_id);
    out.integer({4, "value"}, exemplar.value);
    out.labels({5, "labels"}, exemplar.labels);
    out.text({6, "traceId"}, exemplar.trace_id);
  });
}

}  // namespace

Status answer_merge_stacktraces(const Call& call) {
  MergeRequest request;
  INGLE_TRY(call.read([&](MessageReader& in) { request = read_merge_stacktraces(in); }));
  return answer_merge(call, request);
}

Status answer_merge_span_profile(const Call& call) {
  MergeRequest request;
  INGLE_TRY(call.read([&](MessageReader& in) {
    request = {{read_question(in, 4), in.texts({3, "spanSelector"})},
               in.integer({6, "maxNodes"}),
               in.choice({7, "format"}, std::span(kFormats).first(kDot))};
  }));
  return answer_merge(call, request);
}

Status answer_merge_profile(const Call& call) {
  MergeRequest request{.format = kPprof};
  INGLE_TRY(call.read([&](MessageReader& in) {
    request.stacks = {read_question(in, 3), {}, in.texts({8, "traceIdSelector"}), in.texts({7, "profileIdSelector"})};
    request.pgo = read_stack_selector(in, 6, request.stacks.question);
  }));
  INGLE_ASSIGN(const Stacks stacks, stacks_for(call, request));
  return write_pprof_fields(call.out, stacks.profile);
}

Status answer_diff(const Call& call) {
  MergeRequest left;
  MergeRequest right;
  INGLE_TRY(call.read([&](MessageReader& in) {
    in.messages({1, "left"}, [&](MessageReader& side) { left = read_merge_stacktraces(side); });
    in.messages({2, "right"}, [&](MessageReader& side) { right = read_merge_stacktraces(side); });
  }));
  const bool wants_all = left.max_nodes < 0 || right.max_nodes < 0;
  const int64_t max_nodes = wants_all ? -1 : std::max(left.max_nodes, right.max_nodes);
  INGLE_ASSIGN(const Stacks both, select_both(call.context, left.stacks, right.stacks));
  write_flame_graph(call.out, flame_tree(both.profile, max_nodes));
  return {};
}

Status answer_select_series(const Call& call) {
  SeriesQuestion asked;
  INGLE_TRY(call.read([&](MessageReader& in) {
    asked = {{read_question(in, 3), in.texts({5, "groupBy"}), in.real({6, "step"}), in.integer({9, "limit"})},
             in.choice({7, "aggregation"}, kAggregations) == 1,
             read_exemplar_type(in, 10)};
    read_stack_selector(in, 8, asked.chart.question);
  }));
  INGLE_ASSIGN(const std::vector<TimeSeries> all, select_series(call.context, asked));
  MessageWriter& out = call.out;
  out.messages({1, "series"}, all, [&](const TimeSeries& series) {
    out.labels({1, "labels"}, series.labels);
    out.messages({2, "points"}, series.points, [&](const TimeSeries::Point& point) {
      out.real({1, "value"}, point.value);
      out.integer({2, "timestamp"}, to_milliseconds(point.end));
      write_exemplars(out, point.exemplars);
    });
  });
  return {};
}

Status answer_select_heatmap(const Call& call) {
  ChartQuestion asked;
  Individual individual = Individual::kProfile;
  bool with_exemplars = false;
  INGLE_TRY(call.read([&](MessageReader& in) {
    asked = {read_question(in, 3), in.texts({6, "groupBy"}), in.real({5, "step"}), in.integer({9, "limit"})};
    if (in.choice({7, "queryType"}, kHeatmapTypes) == 2) individual = Individual::kSpan;
    with_exemplars = read_exemplar_type(in, 8).has_value();
  }));
  INGLE_ASSIGN(const Heatmap heatmap, select_heatmap(call.context, asked, individual, with_exemplars));
  MessageWriter& out = call.out;
  out.messages({1, "series"}, heatmap.series, [&](const Heatmap::Series& series) {
    out.labels({1, "labels"}, series.labels);
    out.messages({2, "slots"}, series.slots, [&](const Heatmap::Slot& slot) {
      out.integer({1, "timestamp"}, to_milliseconds(slot.end));
      out.reals({2, "yMin"}, heatmap.lower_bounds);
      out.integers({3, "counts"}, slot.counts);
      write_exemplars(out, slot.exemplars);
    });
  });
  return {};
}

}  // namespace ingle::grafana
