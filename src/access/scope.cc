#include "access/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ingle {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"open", "read", "submit", "triage", "manage", "admin"};

}  // namespace

std::string_view scope_name(Scope scope) { return kNames[static_cast<size_t>(scope)]; }

std::vector<std::string> token_scope_names() { return {kNames.begin() + 1, kNames.end()}; }

Result<Scope> token_scope_named(std::string_view name) {
  const auto* found = std::find(kNames.begin() + 1, kNames.end(), name);
  if (found != kNames.end()) return static_cast<Scope>(found - kNames.begin());
  return fail(Fault::kUsage, fmt::format("the scope must be one of {}", join(token_scope_names(), ", ")));
}

}  // namespace ingle
