#include "profile/tenant.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "profile/series.h"

namespace ingle {

Status check_tenant(std::string_view name) {
  constexpr size_t kMaxBytes = 150;
  constexpr std::string_view kSigns = "-_.!*'()";
  const auto fits = [&](char c) { return is_letter(c) || is_digit(c) || kSigns.find(c) != std::string_view::npos; };
  if (!name.empty() && name.size() <= kMaxBytes && std::all_of(name.begin(), name.end(), fits)) return {};
  if (name.find_first_of("|,") != std::string_view::npos)
    return fail(Fault::kUsage, fmt::format("{} names several tenants; give one", in_quotes(name)));
  return fail(Fault::kUsage, fmt::format("{} is no name for a tenant; use 1 to {} letters, digits and {}",
                                         in_quotes(name), kMaxBytes, kSigns));
}

std::string_view tenant_in_metrics(std::string_view tenant) { return tenant == kDefaultTenant ? "" : tenant; }

}  // namespace ingle
