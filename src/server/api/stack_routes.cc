#include <fmt/core.h>

#include "base/text.h"
#include "profile/transfer.h"
#include "query/replicates.h"
#include "report/comparison.h"
#include "report/json.h"
#include "server/api/file_routes.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultTopLimit = 100;
constexpr uint64_t kDefaultFunctionLimit = 10;
constexpr uint64_t kDefaultGraphFunctions = 40;

Result<Merged> merge_filtered(const Request& request, Query& query, MergeOptions options = {}) {
  INGLE_ASSIGN(options.filter, filter_of(request));
  INGLE_ASSIGN(options.match, switch_parameter(request, "match"));
  INGLE_ASSIGN(Merged merged, merge(query, options));
  INGLE_TRY(query.deadline().check());
  return merged;
}

Result<std::string_view> function_parameter(const Request& request) {
  return required_parameter(request, "function", "give a name or a regular expression");
}

Result<Response> top(const Request& request, Query& query) {
  TopOptions wanted;
  INGLE_ASSIGN(wanted.limit, count_parameter(request, "limit", kDefaultTopLimit));
  INGLE_ASSIGN(const size_t sort, choice_parameter(request, "sort", {"self", "total"}));
  wanted.order = sort == 0 ? Order::kSelf : Order::kTotal;
  if (!request.parameter("group_by").empty()) wanted.group_by = request.parameter("group_by");
  INGLE_ASSIGN(wanted.annotate, switch_parameter(request, "annotate"));
  MergeOptions options{.detail = wanted.needs_lines() ? Detail::kLines : Detail::kFunctions};
  if (const auto label = wanted.label()) options.labels = {std::string(*label)};
  INGLE_ASSIGN(const Merged merged, merge_filtered(request, query, options));
  INGLE_ASSIGN(const std::vector<TypeTotal> totals, type_totals(query));
  return json_response(json_object([&](JsonWriter& json) {
    write_top(json, merged.summary, totals, top_functions(merged.profile, merged.column(), wanted));
    if (merged.matches) write_matches(json, *merged.matches);
  }));
}

Result<Response> flamegraph(const Request& request, Query& query) {
  INGLE_ASSIGN(const FlameOptions options, flame_options_of(request));
  INGLE_ASSIGN(const Merged merged, merge_filtered(request, query));
  return json_response(flame_graph_json(merged.summary, flame_graph(merged.profile, merged.column(), options)));
}

Result<Response> callgraph(const Request& request, Query& query) {
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultGraphFunctions));
  INGLE_ASSIGN(const Reshaping shape, folding_of(request));
  INGLE_ASSIGN(const Merged merged, merge_filtered(request, query));
  return json_response(call_graph_json(merged.summary, call_graph(merged.profile, merged.column(), shape, limit)));
}

Result<Response> calls(const Request& request, Query& query) {
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultFunctionLimit));
  INGLE_ASSIGN(const std::string_view function, function_parameter(request));
  INGLE_ASSIGN(const Pattern pattern, in_context("function", Pattern::of_function(function)));
  INGLE_ASSIGN(const Merged merged, merge_filtered(request, query));
  return json_response(calls_json(merged.summary, calls_of(merged.profile, merged.column(), pattern, limit)));
}

// From `detail`, `labels` and `types`.
Result<Merged> merge_to_take_away(const Request& request, Query& query, bool as_runs = false) {
  INGLE_ASSIGN(const size_t detail, choice_parameter(request, "detail", {"lines", "functions", "addresses"}));
  INGLE_ASSIGN(const size_t types, choice_parameter(request, "types", {"all", "one"}));
  MergeOptions options{
      .detail = detail == 1 ? Detail::kFunctions : Detail::kLines, .whole_kind = types == 0, .addresses = detail == 2};
  if (as_runs) {
    INGLE_ASSIGN(const Filter filter, filter_of(request));
    return merge_as_runs(query, options.detail, filter);
  }
  if (request.parameter("labels") != "none") {
    INGLE_ASSIGN(options.labels, list_parameter(request, "labels"));
  }
  return merge_filtered(request, query, options);
}

Result<Response> export_selection(const Request& request, Query& query) {
  INGLE_ASSIGN(const ExportFormat* format, format_of(request));
  INGLE_ASSIGN(Merged merged, merge_to_take_away(request, query));
  // A file has nowhere else to say that it is not whole.
  for (const std::string& damage : query.damage()) merged.profile.metadata.comments.push_back(damage);
  return download(merged.profile, *format, {.title = std::string(request.parameter("query"))});
}

Result<Response> transfer(const Request& request, Query& query) {
  INGLE_ASSIGN(const bool as_runs, switch_parameter(request, "runs"));
  INGLE_ASSIGN(Merged merged, merge_to_take_away(request, query, as_runs));
  for (std::string& note : match_notes(merged.matches.value_or(std::vector<Match>())))
    merged.profile.warnings.push_back(std::move(note));
  INGLE_ASSIGN(const std::vector<TypeTotal> totals, type_totals(query));
  return Response{200, "application/octet-stream", write_transfer(merged.profile, &merged.summary, totals)};
}

}  // namespace

void add_stack_routes(QueryRoutes& routes) {
  routes.add("top", top);
  routes.add("flamegraph", flamegraph);
  routes.add("calls", calls);
  routes.add("callgraph", callgraph);
  routes.add("export", export_selection, Detail::kLines);
  routes.add("transfer", transfer, Detail::kLines);
}

}  // namespace ingle
