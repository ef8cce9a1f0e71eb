#include "server/roles.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ingle {
namespace {

constexpr int kMisdirected = 421;

constexpr auto kStatusPaths = std::to_array<std::string_view>(
    {"/metrics", "/api/v1/cluster", "/api/v1/ingest-problems", "/api/v1/targets", "/api/v1/whoami"});

// Any node shows its status and the page, and takes what manages data and tokens.
NodeRole role_for(const Route& route) {
  if (route.scope == Scope::kSubmit) return NodeRole::kIngest;
  const bool is_status = std::find(kStatusPaths.begin(), kStatusPaths.end(), route.path) != kStatusPaths.end();
  const bool reads_profiles = route.scope == Scope::kTriage || (route.scope == Scope::kRead && !is_status);
  return reads_profiles ? NodeRole::kQuery : NodeRole::kAll;
}

}  // namespace

void limit_to_role(Routes& routes, NodeRole role) {
  for (Route& route : routes) {
    const NodeRole needed = role_for(route);
    if (role == NodeRole::kAll || needed == NodeRole::kAll || needed == role) continue;
    const std::string message =
        fmt::format("this node has the role {} and takes no {}; send them to a node with the role {} or all",
                    role_name(role), needed == NodeRole::kIngest ? "uploads" : "queries", role_name(needed));
    route.handle = [refusal = error_response(kMisdirected, "wrong_role", message, route.error_style),
                    tell = route.on_early_refusal](const Request& request) {
      if (tell) tell(request, refusal);  // Most agents drop the answer.
      return refusal;
    };
  }
}

}  // namespace ingle
