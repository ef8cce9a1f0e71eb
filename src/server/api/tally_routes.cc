#include <fmt/core.h>

#include "query/by_label.h"
#include "query/history.h"
#include "report/json.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultLimit = 100;
constexpr uint64_t kMostListedProfiles = 100'000;

Result<Response> timeline_of(const Request& request, Query& query, const Limits& limits) {
  HistoryOptions options{.group_by = std::string(request.parameter("group_by"))};
  INGLE_ASSIGN(options.topic, topic_of(request));
  INGLE_ASSIGN(options.step, step_parameter(request, query.range(), limits));
  INGLE_ASSIGN(options.most_lines, count_parameter(request, "limit", kDefaultLimit));
  INGLE_ASSIGN(const Charted charted, chart(query, options));
  return json_response(timeline_json(charted.summary, charted.timeline));
}

Result<Response> breakdown(const Request& request, Query& query) {
  INGLE_ASSIGN(const Topic topic, topic_of(request));
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultLimit));
  INGLE_ASSIGN(const BrokenDown result, break_down(query, topic, std::string(request.parameter("label")), limit));
  return json_response(breakdown_json(result.summary, result.breakdown));
}

Result<Response> profiles(const Request& request, Query& query) {
  INGLE_ASSIGN(const Topic topic, topic_of(request));
  INGLE_ASSIGN(const size_t order, choice_parameter(request, "sort", {"heaviest", "newest", "oldest"}));
  INGLE_ASSIGN(const uint64_t offset, count_parameter(request, "offset", 0));
  INGLE_ASSIGN(uint64_t limit, count_parameter(request, "limit", kDefaultLimit));
  INGLE_ASSIGN(const Summary summary, selected_summary(query, query.type()));
  if (limit == 0) limit = summary.profiles;
  if (std::min(offset + limit, summary.profiles) > kMostListedProfiles) {
    return fail(Fault::kUsage, fmt::format("only the first {} profiles can be listed; narrow the selector or the time",
                                           kMostListedProfiles));
  }
  INGLE_ASSIGN(const std::vector<StoredProfile> list,
               single_profiles(query, topic, static_cast<ProfileOrder>(order), offset, limit));
  return json_response(json_object([&](JsonWriter& json) {
    write_summary(json, summary);
    json.key("items").objects(list, [&](const StoredProfile& profile) {
      json.field("id", profile.id.text());
      write_labels(json, profile.labels);
      write_range(json, {profile.timing.start, profile.timing.end()});
      json.field("total", profile.total);
    });
  }));
}

}  // namespace

void add_tally_routes(QueryRoutes& routes) {
  routes.add("timeline", [limits = routes.limits()](const Request& request, Query& query) {
    return timeline_of(request, query, limits);
  });
  routes.add("breakdown", breakdown);
  routes.add("profiles", profiles);
}

}  // namespace ingle
