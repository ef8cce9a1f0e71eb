#include <algorithm>

#include "base/json_writer.h"
#include "cluster/member.h"
#include "server/api/status.h"

namespace ingle {
namespace {

struct Overview {
  int64_t own_id = 0;
  std::vector<cluster::NodeRow> nodes;
  std::vector<cluster::LeaseRow> leases;
  std::vector<const cluster::Probe*> probes;
};

Result<Overview> overview_of(cluster::Member& member) {
  Overview overview{.own_id = member.membership().stay()->id(), .probes = member.probes()};
  INGLE_ASSIGN(const sql::Lent connection, member.membership().connect_for_request());
  INGLE_ASSIGN(overview.nodes, cluster::list_nodes(*connection));
  INGLE_ASSIGN(overview.leases, cluster::list_leases(*connection));
  return overview;
}

void write_node(JsonWriter& json, const cluster::NodeRow& node, int64_t own_id) {
  json.field("name", node.facts.name);
  json.field("role", role_name(node.facts.role));
  json.field("url", node.facts.url);
  json.field("self", node.id == own_id);
  json.field("joined", to_seconds(node.joined));
  json.field("last_heard", to_seconds(node.renewed));
}

void write_lease(JsonWriter& json, const cluster::LeaseRow& lease, const std::vector<cluster::NodeRow>& nodes) {
  const auto holder = std::find_if(nodes.begin(), nodes.end(), [&](const auto& n) { return n.id == lease.holder; });
  json.field("name", lease.name);
  json.field("node", holder != nodes.end() ? std::optional(holder->facts.name) : std::nullopt);
  json.field("epoch", lease.epoch);
}

void write_backend(JsonWriter& json, const cluster::Probe& probe) {
  const Status status = probe.status();
  json.field("name", probe.name());
  json.field("health", status ? "up" : "down");
  json.field("last_error", status ? std::string() : status.error().message);
}

}  // namespace

void add_cluster_route(Routes& routes, const StatusSources& sources) {
  const auto show = [member = sources.member](const Request& /*request*/) -> Result<Response> {
    INGLE_ASSIGN(const Overview all, member != nullptr ? overview_of(*member) : Overview());
    return json_response(json_object([&](JsonWriter& json) {
      json.key("nodes").objects(all.nodes, [&](const auto& node) { write_node(json, node, all.own_id); });
      json.key("leases").objects(all.leases, [&](const auto& lease) { write_lease(json, lease, all.nodes); });
      json.key("backends").objects(all.probes, [&](const auto* probe) { write_backend(json, *probe); });
    }));
  };
  routes.push_back({"GET", "/api/v1/cluster", Scope::kRead, Lane::kQuery, show});
}

}  // namespace ingle
