#include "server/api/source_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "query/revisions.h"
#include "report/listing.h"
#include "server/api/parameters.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultLimit = 10;
constexpr uint64_t kMaxWithSource = 100;

struct LinesRequest {
  FunctionSearch search;
  uint64_t limit = 0;
  MergeOptions merging;
};

Result<LinesRequest> lines_request(const Request& request, const Query& query) {
  INGLE_ASSIGN(const std::string_view function, required_parameter(request, "function", "give a name"));
  INGLE_ASSIGN(const size_t exact, choice_parameter(request, "exact", {"false", "true"}));
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultLimit));
  INGLE_ASSIGN(Filter filter, filter_of(request));
  const bool with_objects = query.type().sample_type.name.ends_with("_space");
  return LinesRequest{FunctionSearch(function, exact == 1),
                      limit,
                      {.detail = Detail::kLines, .whole_kind = with_objects, .filter = std::move(filter)}};
}

Result<Listing> listing_of(const Merged& merged, const LinesRequest& wanted) {
  return in_context("function", list_lines(merged.profile, merged.column(), wanted.search, wanted.limit));
}

// Null if the function is not in the one that was asked for. An empty value stands for the processes that have no
// revision, if there are any.
const Revision* chosen_revision(const Request& request, const std::vector<Revision>& revisions) {
  const std::string_view asked = request.parameter("revision");
  for (const Revision& revision : revisions) {
    if (revision.value == asked && request.parameters.contains("revision")) return &revision;
  }
  return asked.empty() && !revisions.empty() ? &revisions.front() : nullptr;
}

// Several services may share a function's name, and the revision's too.
FunctionSource source_of(const FunctionLines& function, const Revision& revision, SourceLibrary& library,
                         std::string_view tenant) {
  const FunctionClues clues = clues_of(function);
  std::optional<FunctionSource> best;
  for (const Labels& labels : revision.services) {
    FunctionSource source = library.find(tenant, clues, labels);
    if (source.text && source.mismatch.empty()) return source;
    if (!best || (source.text && !best->text)) best = std::move(source);
  }
  return best.value_or(FunctionSource());
}

void write_revisions(JsonWriter& json, const std::vector<Revision>& revisions, const Revision* chosen) {
  const auto labelled =
      std::find_if(revisions.begin(), revisions.end(), [](const Revision& other) { return !other.label.empty(); });
  if (labelled == revisions.end()) {
    json.field("revision_label", std::nullopt);
    json.key("revisions").array(std::vector<int>());
    return json.field("revision", std::nullopt);
  }
  json.field("revision_label", chosen != nullptr && !chosen->label.empty() ? chosen->label : labelled->label);
  json.key("revisions").objects(revisions, [&](const Revision& revision) {
    json.field("value", revision.value);
    json.field("total", revision.total.value());
  });
  json.field("revision", chosen != nullptr ? std::optional(chosen->value) : std::nullopt);
}

Result<Response> lines_with_source(const Request& request, Query& query, LinesRequest wanted, SourceLibrary& library) {
  if (wanted.limit == 0 || wanted.limit > kMaxWithSource) wanted.limit = kMaxWithSource;
  INGLE_ASSIGN(Revisions revisions, find_revisions(query, wanted.search, wanted.merging.filter, library));
  const Revision* chosen = chosen_revision(request, revisions.list);
  Listing listing{.near_names = revisions.near_names};
  ListingSources sources;
  if (chosen != nullptr) {
    INGLE_ASSIGN(const Merged merged, merge_revision(query, *chosen, revisions.labels, wanted.merging));
    INGLE_ASSIGN(listing, listing_of(merged, wanted));
    for (const FunctionLines& function : listing.functions) {
      INGLE_TRY(query.deadline().check());
      sources.push_back(source_of(function, *chosen, library, request.caller.tenant));
    }
  } else if (!revisions.list.empty()) {
    revisions.summary.warnings.push_back("the function has no samples in the revision " +
                                         in_quotes(request.parameter("revision")));
  }
  return json_response(json_object([&](JsonWriter& json) {
    write_listing(json, revisions.summary, listing, sources);
    json.field("source_configured", library.is_configured(request.caller.tenant));
    write_revisions(json, revisions.list, chosen);
  }));
}

Result<Response> lines(const Request& request, Query& query, SourceLibrary& library) {
  INGLE_ASSIGN(const LinesRequest wanted, lines_request(request, query));
  INGLE_ASSIGN(const size_t with_source, choice_parameter(request, "source", {"false", "true"}));
  if (with_source == 1) return lines_with_source(request, query, wanted, library);
  if (!request.parameter("revision").empty()) return fail(Fault::kUsage, "revision goes with source=true");
  INGLE_ASSIGN(const Merged merged, merge(query, wanted.merging));
  INGLE_TRY(query.deadline().check());
  INGLE_ASSIGN(const Listing listing, listing_of(merged, wanted));
  return json_response(listing_json(merged.summary, listing));
}

// Zero is what the profile has no line for.
Result<int64_t> line_number(std::string_view parameter, std::string_view text) {
  const auto number = trim(text).empty() ? 0 : parse_integer(trim(text));
  if (number >= 0 && number <= INT32_MAX) return *number;
  return fail(Fault::kUsage, fmt::format("{}: {} is not a line number", parameter, in_quotes(text)));
}

}  // namespace

Result<FunctionClues> clues_of(const Request& request) {
  INGLE_ASSIGN(const std::string_view function, required_parameter(request, "function", "give a name"));
  FunctionClues clues{std::string(function), std::string(request.parameter("file"))};
  if (clues.file == "(no file)") clues.file.clear();  // As `top` groups such frames.
  INGLE_ASSIGN(clues.start_line, line_number("start_line", request.parameter("start_line")));
  std::vector<int64_t>& lines = clues.lines;
  for (const std::string_view text : split(request.parameter("lines"), ',')) {
    INGLE_ASSIGN(lines.emplace_back(), line_number("lines", text));
  }
  std::erase(lines, 0);
  // A frame of folded text has its place in its name.
  if (Place place = parse_place(function); clues.file.empty() || clues.file == place.file) {
    clues.name = std::move(place.function);
    clues.file = std::move(place.file);
    if (lines.empty() && place.line > 0) lines.push_back(place.line);
  }
  std::sort(lines.begin(), lines.end());
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return clues;
}

Response source_response(bool is_configured, const FunctionSource& source) {
  return json_response(json_object([&](JsonWriter& json) {
    json.field("source_configured", is_configured);
    write_source(json, source);
    if (source.text) json.key("searched").array(source.searched);
  }));
}

void add_source_routes(Routes& routes, QueryRoutes& queries, SourceLibrary& library) {
  const auto answer = [&library](const Request& request, Query& query) { return lines(request, query, library); };
  queries.add("lines", answer, Detail::kLines);
  const auto source = [&library](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const FunctionClues clues, clues_of(request));
    return source_response(library.is_configured(request.caller.tenant), library.find(request.caller.tenant, clues));
  };
  routes.push_back({"GET", "/api/v1/source", Scope::kRead, Lane::kQuery, source});
}

}  // namespace ingle
