#include "server/api/queries.h"

#include <algorithm>

#include "server/api/parameters.h"

namespace ingle {

Deadline deadline_of(const Request& request, const Limits& limits, bool reads_every_profile) {
  constexpr Nanos kLongerForEveryProfile = 10;
  const auto seconds = static_cast<Nanos>(std::min<uint64_t>(limits.max_query_seconds, 365 * kDay / kSecond));
  return {seconds * kSecond * (reads_every_profile ? kLongerForEveryProfile : 1), request.is_abandoned};
}

void QueryRoutes::add(std::string_view name, Answer answer, Detail detail) {
  const auto handle = [&store = store_, limits = limits_, detail,
                       answer = std::move(answer)](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const Selection selection, selection_of(request, store.now()));
    const Deadline deadline = deadline_of(request, limits, detail != Detail::kFunctions || !selection.rollups);
    return with_query(store, selection, deadline, [&](Query& query) { return answer(request, query); });
  };
  routes_.push_back({"GET", "/api/v1/" + std::string(name), Scope::kRead, Lane::kQuery, handle});
}

}  // namespace ingle
