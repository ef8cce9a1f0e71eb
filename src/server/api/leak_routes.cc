#include "server/api/leak_routes.h"

#include "query/leaks.h"
#include "report/leaks.h"
#include "server/api/parameters.h"
#include "server/api/queries.h"

namespace ingle {

void add_leak_routes(Routes& routes, Store& store, const Limits& limits) {
  const auto handle = [&store, limits](const Request& request) -> Result<Response> {
    constexpr uint64_t kDefaultLimit = 100;
    INGLE_ASSIGN(Selection selection, selection_of(request, store.now()));
    INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultLimit));
    if (!selection.from && selection.pin.empty())
      selection.from = selection.to.value_or(store.now()) - kDefaultLeakRange;
    INGLE_ASSIGN(const LeakReport report, with_query(store, selection, deadline_of(request, limits, true), find_leaks));
    return json_response(leaks_json(report, limit));
  };
  routes.push_back({"GET", "/api/v1/leaks", Scope::kRead, Lane::kQuery, handle});
}

}  // namespace ingle
