#include "jobs/findings/carry_over.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <tuple>

#include "base/hash.h"

namespace ingle {
namespace {

// How far the time of a change may move as more data arrives. A roll-out can be dated anywhere in its course.
constexpr Nanos kDrift = 12 * kHour;
constexpr Nanos kDriftInDeploy = 2 * kDay;

// A leak has no time to tell it from the next one in the same function. Traffic alone can double or treble it.
constexpr double kGrowthThatEndsDismissal = 4;

// A later deploy may rename the function, and more data may move the charge to its caller. Then one change goes, and
// in the same search another comes that has its time and size.
bool is_renamed(const FindingRow& known, const FindingRow& found) {
  constexpr double kSameSize = 0.2;
  return found.search.kind == FindingKind::kChange && known.is_current &&
         std::abs(known.time - found.time) <= 2 * kHour &&
         std::abs(found.size - known.size) <= kSameSize * std::abs(known.size);
}

// Nothing if they are not the same finding.
std::optional<Nanos> distance(const FindingRow& known, const FindingRow& found) {
  if (known.type != found.type || (known.size < 0) != (found.size < 0)) return {};
  if (known.function != found.function)
    return is_renamed(known, found) ? std::optional(kDriftInDeploy + 1) : std::nullopt;
  if (found.search.kind == FindingKind::kLeak) {
    if (known.dismissal && found.size > kGrowthThatEndsDismissal * known.dismissal->size) return {};
    return known.is_current ? 0 : 1;
  }
  const Nanos apart = std::abs(known.time - found.time);
  const bool have_deploys = !known.version.empty() && !found.version.empty();
  // Two deploys within hours may each bring a step, and two within the hour cannot be told apart.
  const Nanos drift = !have_deploys ? kDrift : known.version == found.version ? kDriftInDeploy : kHour;
  return apart <= drift ? std::optional(apart) : std::nullopt;
}

// Two nodes that search at once give a finding the same id.
std::string new_id(const FindingRow& row, std::set<std::string>& taken) {
  const std::string name = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", row.search.service.tenant, row.search.service.name,
                                       kind_name(row.search.kind), row.type, row.function, row.time);
  for (uint64_t number = fingerprint(name);; ++number) {
    const auto [id, is_new] = taken.insert(fmt::format("{:016x}", number));
    if (is_new) return *id;
  }
}

}  // namespace

void carry_over(std::span<const FindingRow> known, std::span<FindingRow> found, Nanos now) {
  std::vector<std::tuple<Nanos, size_t, size_t>> pairs;
  std::set<std::string> taken;
  for (size_t old = 0; old < known.size(); ++old) {
    taken.insert(known[old].id);
    for (size_t fresh = 0; fresh < found.size(); ++fresh) {
      if (const auto apart = distance(known[old], found[fresh])) pairs.emplace_back(*apart, old, fresh);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  std::vector<bool> is_paired(known.size());
  for (const auto& [apart, old, fresh] : pairs) {
    if (is_paired[old] || !found[fresh].id.empty()) continue;
    is_paired[old] = true;
    found[fresh].id = known[old].id;
    found[fresh].found = known[old].found;
  }
  for (FindingRow& row : found) {
    if (!row.id.empty()) continue;
    row.id = new_id(row, taken);
    row.found = now;
  }
}

}  // namespace ingle
