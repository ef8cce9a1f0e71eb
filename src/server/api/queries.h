// The routes that answer about a selection.
#pragma once

#include <functional>
#include <string_view>

#include "query/query.h"
#include "server/http/message.h"

namespace ingle {

// It also passes when the client leaves.
Deadline deadline_of(const Request& request, const Limits& limits, bool reads_every_profile);

// Adds GET /api/v1/NAME routes. Each gets its Query, with a deadline, and is cancelled if its client leaves.
class QueryRoutes {
 public:
  using Answer = std::function<Result<Response>(const Request&, Query&)>;

  QueryRoutes(Routes& routes, Store& store, const Limits& limits) : routes_(routes), store_(store), limits_(limits) {}

  // Lines have no roll-ups, so a route that may need them gets more time.
  void add(std::string_view name, Answer answer, Detail detail = Detail::kFunctions);
  const Limits& limits() const { return limits_; }

 private:
  Routes& routes_;
  Store& store_;
  Limits limits_;
};

void add_label_routes(QueryRoutes& routes);   // What there is to select.
void add_stack_routes(QueryRoutes& routes);   // Views of the merged stacks.
void add_tally_routes(QueryRoutes& routes);   // Views over time, labels and single profiles.
void add_metric_routes(QueryRoutes& routes);  // Scraped series, and counts of requests.

void add_pin_routes(Routes& routes, Store& store);

}  // namespace ingle
