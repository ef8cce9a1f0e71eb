#include "server/api/diff_routes.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/comparison.h"
#include "server/api/diff_sides.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultLimit = 20;
constexpr size_t kMostListings = 20;

Result<MatchOptions> match_options(const Request& request) {
  INGLE_ASSIGN(const size_t off, choice_parameter(request, "match", {"true", "false"}));
  INGLE_ASSIGN(const auto same, list_parameter(request, "same"));
  INGLE_ASSIGN(const auto apart, list_parameter(request, "apart"));
  MatchOptions options{.infer = off == 0, .apart = apart.value_or(std::vector<std::string>())};
  for (const std::string& text : same.value_or(std::vector<std::string>())) {
    INGLE_ASSIGN(options.same.emplace_back(), in_context("same", parse_pair(text)));
  }
  return options;
}

Result<CompareOptions> compare_options(const Request& request) {
  CompareOptions options;
  INGLE_TRY(choice_parameter(request, "scale", {kScaleNames.begin(), kScaleNames.end()}));
  options.scale = scale_named(trim(request.parameter("scale")));
  if (!options.scale && !request.parameter("work").empty()) options.scale = Scale::kWork;
  INGLE_ASSIGN(const size_t by_line, choice_parameter(request, "group_by", {"function", "line"}));
  if (!request.parameter("group_by").empty())
    options.granularity = by_line == 1 ? Granularity::kLines : Granularity::kFunctions;
  INGLE_ASSIGN(options.matching, match_options(request));
  INGLE_ASSIGN(options.limit, count_parameter(request, "limit", kDefaultLimit));
  return options;
}

class Comparer {
 public:
  Comparer(Store& store, SourceLibrary& library, const Limits& limits)
      : store_(&store), library_(&library), limits_(limits) {}

  Result<Response> report(const Request& request) const {
    const std::vector<std::string> formats = {"json", "markdown", "svg", "html"};
    INGLE_ASSIGN(const size_t choice, choice_parameter(request, "format", formats));
    const std::string& format = formats[choice];
    INGLE_ASSIGN(CompareOptions options, compare_options(request));
    options.wants_findings = format != "svg";
    options.wants_joint = format == "svg" || format == "html";
    options.takes_empty_side = !options.wants_joint;
    INGLE_ASSIGN(const Attempt attempt, run(request, options));
    const ComparisonReport report{{&attempt, 1}, {}, options.limit};
    if (format == "json") return json_response(comparison_json(report));
    if (format == "markdown") return Response{200, "text/markdown; charset=utf-8", comparison_markdown(report)};
    return Response{200,
                    format == "svg" ? "image/svg+xml" : "text/html; charset=utf-8",
                    (format == "svg" ? comparison_svg : comparison_html)(attempt.comparison, attempt.name),
                    {{"Content-Disposition", fmt::format("attachment; filename=\"diff.{}\"", format)}}};
  }

  Result<Response> flame_graph(const Request& request) const {
    INGLE_ASSIGN(const FlameOptions drawing, flame_options_of(request));
    INGLE_ASSIGN(CompareOptions options, compare_options(request));
    options.wants_findings = false;
    options.wants_joint = true;
    INGLE_ASSIGN(const Attempt attempt, run(request, options));
    return json_response(difference_graph_json(attempt.comparison, drawing));
  }

  Result<Response> lines(const Request& request) const {
    INGLE_ASSIGN(const std::string_view function, required_parameter(request, "function", "give a name"));
    INGLE_ASSIGN(const bool exact, switch_parameter(request, "exact"));
    INGLE_ASSIGN(CompareOptions options, compare_options(request));
    options.wants_findings = false;
    options.listed.emplace_back(function, exact);
    if (options.limit == 0 || options.limit > kMostListings) options.limit = kMostListings;
    INGLE_ASSIGN(const Attempt attempt, run(request, options));
    return json_response(comparison_json({{&attempt, 1}}));
  }

 private:
  Result<Attempt> run(const Request& request, CompareOptions options) const {
    const bool reads_lines = options.granularity == Granularity::kLines || !options.listed.empty();
    DiffNeeds needs{.detail = reads_lines ? Detail::kLines : Detail::kFunctions,
                    .replicates = options.wants_findings,
                    .deadline = deadline_of(request, limits_, reads_lines)};
    INGLE_ASSIGN(needs.filter, filter_of(request));
    options.filter = take_joint_part(needs.filter);
    INGLE_ASSIGN(const std::vector<double> work, in_context("work", parse_work(request.parameter("work"), 2)));
    std::vector<DiffSide> sides;
    for (const size_t side : {kBase, kTarget}) {
      INGLE_ASSIGN(sides.emplace_back(), read_diff_side(request, side, needs, *store_, *library_, limits_));
      if (!work.empty()) sides[side].runs.set_work(work[side]);
      options.matching.sources[side] = options.listing_sources[side] = sides[side].find_source;
      INGLE_TRY(needs.deadline.check());
    }
    // A stored script must have the frames here that it has in the other views, which read no lines.
    const bool by_usual_lines = reads_lines && options.granularity == Granularity::kUsual;
    if (by_usual_lines && sides[kBase].runs.is_stored) options.granularity = Granularity::kFunctions;
    INGLE_ASSIGN(Comparison comparison, compare(sides[kBase].runs, sides[kTarget].runs, options));
    return Attempt{comparison_title(sides[kBase].name, sides[kTarget].name), std::move(comparison)};
  }

  Store* store_;
  SourceLibrary* library_;
  Limits limits_;
};

}  // namespace

void add_diff_routes(Routes& routes, Store& store, SourceLibrary& library, const Limits& limits) {
  const auto add = [&](const std::string& path, Result<Response> (Comparer::*answer)(const Request&) const) {
    const auto handle = [comparer = Comparer(store, library, limits), answer](const Request& request) {
      return (comparer.*answer)(request);
    };
    for (const char* method : {"GET", "POST"}) routes.push_back({method, path, Scope::kRead, Lane::kQuery, handle});
  };
  add("/api/v1/diff", &Comparer::report);
  add("/api/v1/diff/flamegraph", &Comparer::flame_graph);
  add("/api/v1/diff/lines", &Comparer::lines);
}

}  // namespace ingle
