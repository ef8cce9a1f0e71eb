#include "collect/cluster_settings.h"

#include <fmt/core.h>

#include "base/text.h"
#include "settings/settings.h"

namespace ingle {
namespace {

constexpr size_t kLongestNodeName = 255;

}  // namespace

std::string_view role_name(NodeRole role) {
  return role == NodeRole::kAll ? "all" : role == NodeRole::kIngest ? "ingest" : "query";
}

Result<NodeRole> role_named(std::string_view name) {
  for (const NodeRole role : {NodeRole::kAll, NodeRole::kIngest, NodeRole::kQuery}) {
    if (role_name(role) == name) return role;
  }
  return fail(Fault::kUsage, "a node's role is all, ingest or query, not " + in_quotes(name));
}

Status ClusterSettings::check() const {
  if (node_name.size() > kLongestNodeName || printable(node_name) != node_name) {
    return fail(Fault::kUsage, fmt::format("a node's name has up to {} bytes and no control characters, unlike {}",
                                           kLongestNodeName, in_quotes(node_name)));
  }
  if (cache_bytes < kMiB) return fail(Fault::kUsage, "the cache size must be 1MiB at least; is its unit missing?");
  if (connections < 8 || connections > 1000) return fail(Fault::kUsage, "the connections must be from 8 to 1000");
  if (lease < kSecond || lease > kHour) return fail(Fault::kUsage, "the lease must be from 1s to 1h");
  if (keep_unlisted < kSecond) return fail(Fault::kUsage, "keep_unlisted must be 1s at least");
  return {};
}

ClusterSettings read_cluster_settings(const Setting& map) {
  ClusterSettings cluster{map["postgres"].text(), map["s3"].text()};
  const Result<NodeRole> role = role_named(to_lower(map["role"].text("all")));
  role ? void(cluster.role = *role) : map["role"].refuse(role.error().message);
  cluster.node_name = map["node_name"].text();
  cluster.cache_bytes = map["cache_size"].amount(cluster.cache_bytes);
  cluster.connections = map["connections"].amount(cluster.connections);
  cluster.lease = map["lease"].duration(cluster.lease);
  cluster.keep_unlisted = map["keep_unlisted"].duration(cluster.keep_unlisted);
  map.check(cluster.check());
  return cluster;
}

}  // namespace ingle
