#include "server/api/queries.h"

#include <algorithm>

#include "server/api/parameters.h"

namespace ingle {

void QueryRoutes::add(std::string_view name, Answer answer) {
  const Nanos longest = static_cast<Nanos>(std::min<uint64_t>(limits_.max_query_seconds, kMaxTime / kSecond)) * kSecond;
  const auto handle = [&store = store_, longest,
                       answer = std::move(answer)](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const Selection selection, selection_of(request, store.now()));
    return with_query(store, selection, Deadline(longest, request.is_abandoned),
                      [&](Query& query) { return answer(request, query); });
  };
  routes_.push_back({"GET", "/api/v1/" + std::string(name), Lane::kQuery, handle});
}

}  // namespace ingle
