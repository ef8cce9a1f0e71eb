#include "server/api/tenant_route.h"

#include <set>

#include "base/json_writer.h"

namespace ingle {
namespace {

// Those with profiles, runs or targets, and the default one.
Result<std::set<std::string>> known_tenants(Store& store, runs::Catalog& runs, const StatusSources& status) {
  INGLE_ASSIGN(const std::vector<std::string> with_runs, runs.tenants());
  std::set<std::string> tenants(with_runs.begin(), with_runs.end());
  INGLE_ASSIGN(Snapshot snapshot, store.read());
  INGLE_ASSIGN(const std::vector<TreeRow> trees, snapshot.catalog().trees({}));
  for (const TreeRow& tree : trees) tenants.insert(tree.service.tenant);
  INGLE_ASSIGN(const cluster::ScrapeStatus scraping, status.scraping());
  for (const cluster::TargetStatus& target : scraping.targets) tenants.insert(target.tenant);
  tenants.emplace(kDefaultTenant);
  return tenants;
}

}  // namespace

void add_tenant_route(Routes& routes, Store& store, runs::Catalog& runs, const StatusSources& status) {
  const auto list = [&store, &runs, status](const Request& request) -> Result<Response> {
    std::set<std::string> tenants = {request.caller.tenant};
    if (!request.caller.is_bound) {
      INGLE_ASSIGN(tenants, known_tenants(store, runs, status));
    }
    return json_response(json_object([&](JsonWriter& json) { json.key("tenants").array(tenants); }));
  };
  routes.push_back({"GET", "/api/v1/tenants", Scope::kRead, Lane::kQuery, list});
}

}  // namespace ingle
