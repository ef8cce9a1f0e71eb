#include "server/api/change_routes.h"

#include <algorithm>

#include "query/changes.h"
#include "report/changes.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultLimit = 100;

Result<Response> changes_in(const Request& request, Store& store, const Limits& limits) {
  INGLE_ASSIGN(Selection selection, selection_of(request, store.now()));
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultLimit));
  if (!selection.from && selection.pin.empty())
    selection.from = std::max<Nanos>(0, selection.to.value_or(store.now()) - kUsualSearchLength);
  INGLE_ASSIGN(const FoundChanges found,
               with_query(store, selection, deadline_of(request, limits, !selection.rollups), search_changes));
  return json_response(changes_json(found, limit));
}

}  // namespace

void add_change_routes(Routes& routes, Store& store, const Limits& limits) {
  routes.push_back({"GET", "/api/v1/changes", Scope::kRead, Lane::kQuery,
                    [&store, limits](const Request& request) { return changes_in(request, store, limits); }});
}

}  // namespace ingle
