#include "compare/testing/stacks_in_memory.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/testing/results.h"
#include "base/text.h"
#include "compare/changes/search.h"

namespace ingle::testing {

constexpr Nanos kProfiled = 10 * kSecond;

StacksInMemory::StacksInMemory(SampleType type, double period)
    : facts_{.type = std::move(type), .period = period, .build_label = "version"} {}

NodeId StacksInMemory::node_of(const std::string& stack) {
  const auto [entry, is_new] = nodes_.try_emplace(stack, kRoot);
  if (!is_new) return entry->second;
  for (const std::string_view name : split(stack, ';'))
    entry->second = tree_.child(entry->second, tree_.intern(Frame{.name = tree_.intern(name)}));
  return entry->second;
}

StacksInMemory::Hour& StacksInMemory::note_profile(const Labels& labels, Nanos time, double requests) {
  const auto [process, is_new] = processes_.try_emplace(labels, processes_.size());
  const uint64_t host = hash_bytes(label_value(labels, "node"));
  if (is_new) facts_.processes.push_back({hash_words(host, hash_bytes(label_value(labels, "pod"))), host});
  std::vector<std::string>& builds = facts_.builds;
  const std::string_view version = label_value(labels, "version");
  const auto build = static_cast<uint32_t>(std::find(builds.begin(), builds.end(), version) - builds.begin());
  if (build == builds.size()) builds.emplace_back(version);

  Hour& hour = hours_[{round_down(time, kHour), process->second}];
  changes::Presence& presence = hour.presence;
  presence = {process->second,
              build,
              {presence.seconds > 0 ? presence.time.from : time, time + kProfiled},
              presence.seconds + to_seconds(kProfiled),
              requests < 0 ? -1 : std::max(presence.requests, 0.0) + requests};
  return hour;
}

void StacksInMemory::add(const Labels& labels, Nanos time, const Stacks& counts, double requests) {
  Hour& hour = note_profile(labels, time, requests);
  const double unit = facts_.type.kind == Kind::kGauge ? to_seconds(kProfiled) : std::max(facts_.period, 1.0);
  for (const auto& [stack, count] : counts) {
    hour.nodes.push_back(node_of(stack));
    hour.total += hour.values.emplace_back(static_cast<double>(count) * unit);
  }
}

void StacksInMemory::add(const FleetSchedule& schedule, const FleetService& service) {
  for (const FleetTurn& turn : schedule.turns()) {
    const Profile profile = service.cpu_profile(turn);
    if (!tree_of_fleet_) tree_of_fleet_ = profile.tree;
    Hour& hour = note_profile(schedule.processes()[turn.process].labels, turn.time, -1);
    for (const Sample& sample : profile.samples) hour.nodes.push_back(sample.node);
    for (const int64_t value : std::get<0>(profile.columns[0].values))
      hour.total += hour.values.emplace_back(static_cast<double>(value));
  }
}

std::vector<FoundChange> StacksInMemory::search() {
  changes::ServiceFacts facts = facts_;
  for (const auto& [key, hour] : hours_) {
    facts.presences.push_back(hour.presence);
    facts.levels[key.first] += hour.total / hour.presence.seconds;
  }
  std::vector<FoundChange> found = must(changes::search_service(facts, *this));
  std::sort(found.begin(), found.end(), [](auto& a, auto& b) { return std::abs(a.delta()) > std::abs(b.delta()); });
  return found;
}

Status StacksInMemory::read(TimeRange hours, bool /*by_process*/, const Take& take) {
  const CallTree tree = tree_of_fleet_.value_or(tree_.snapshot());
  for (const auto& [key, hour] : hours_) {
    if (hours.holds(key.first))
      INGLE_TRY(take({tree, 0, hour.nodes, hour.values, key.first, hour.presence.build, key.second}));
  }
  return {};
}

}  // namespace ingle::testing
