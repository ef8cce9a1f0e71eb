#include "compare/changes/rollouts.h"

#include <algorithm>
#include <optional>

namespace ingle::changes {
namespace {

// A build is rolled out when its part of the fleet grows by this much.
constexpr double kLeastReach = 0.4;
// Parts that differ by less are the same.
constexpr double kSlack = 0.01;
// A build that is still below this much of its reach after so long is a canary.
constexpr double kReachOfCanary = 0.25;
constexpr Nanos kLongestStart = 6 * kHour;

// One build in one hour.
struct Stay {
  double part = 0;  // Of the seconds that were profiled.
  TimeRange time = {kMaxTime, 0};
};
using Stays = std::map<uint32_t, Stay>;  // By build.

class RolloutFinder {
 public:
  RolloutFinder(const ServiceFacts& facts, std::span<const Nanos> hours) : hours_(hours), stays_(hours.size()) {
    std::vector<double> seconds(hours.size());
    for (const Presence& presence : facts.presences) {
      const size_t hour = std::lower_bound(hours.begin(), hours.end(), presence.hour()) - hours.begin();
      if (hour == hours.size() || hours[hour] != presence.hour()) continue;
      Stay& stay = stays_[hour][presence.build];
      stay = {stay.part + presence.seconds,
              {std::min(stay.time.from, presence.time.from), std::max(stay.time.to, presence.time.to)}};
      seconds[hour] += presence.seconds;
    }
    for (size_t hour = 0; hour < hours.size(); ++hour) {
      for (auto& [build, stay] : stays_[hour]) stay.part /= seconds[hour];
    }
  }

  // Each is a climb from a trough to a peak.
  void add_rollouts_of(uint32_t build, std::vector<Rollout>& out) const {
    size_t trough = 0;
    for (size_t hour = 1; hour < hours_.size(); ++hour) {
      if (part(build, hour) <= part(build, trough)) trough = hour;
      if (part(build, hour) < part(build, trough) + kLeastReach) continue;
      size_t peak = hour;
      for (; hour < hours_.size() && part(build, hour) > part(build, peak) - kLeastReach; ++hour) {
        if (part(build, hour) > part(build, peak) + kSlack) peak = hour;
      }
      out.push_back(describe(build, trough, peak));
      trough = hour;
    }
  }

 private:
  Stay stay(uint32_t build, size_t hour) const {
    const auto found = stays_[hour].find(build);
    return found == stays_[hour].end() ? Stay() : found->second;
  }
  double part(uint32_t build, size_t hour) const { return stay(build, hour).part; }

  Rollout describe(uint32_t build, size_t trough, size_t peak) const {
    Rollout rollout{.to = build, .reach = part(build, peak) - part(build, trough)};
    double most_lost = 0;
    for (const auto& [other, before] : stays_[trough]) {
      if (before.part - part(other, peak) > most_lost) rollout.from = other;
      most_lost = std::max(most_lost, before.part - part(other, peak));
    }
    rollout.time.from = rollout.time.to = rollout.took_off = stay(build, trough + 1).time.from;
    rollout.progress.assign(hours_.size(), 1);
    for (size_t hour = 0; hour < peak; ++hour) {
      const double gained = hour <= trough ? 0 : (part(build, hour) - part(build, trough)) / rollout.reach;
      rollout.progress[hour] = std::clamp(gained, 0.0, 1.0);
      if (hour > trough) rollout.time.to = std::max(rollout.time.to, stay(rollout.from, hour).time.to);
      if (gained < kReachOfCanary && hours_[hour] > rollout.time.from + kLongestStart)
        rollout.took_off = hours_[hour + 1];
    }
    rollout.time.to = std::max(rollout.time.to, rollout.took_off);
    return rollout;
  }

  std::span<const Nanos> hours_;
  std::vector<Stays> stays_;  // By hour.
};

}  // namespace

std::vector<Rollout> find_rollouts(const ServiceFacts& facts, std::span<const Nanos> hours) {
  std::vector<Rollout> rollouts;
  if (facts.builds.size() < 2) return rollouts;
  const RolloutFinder finder(facts, hours);
  for (uint32_t build = 0; build < facts.builds.size(); ++build) finder.add_rollouts_of(build, rollouts);
  std::stable_sort(rollouts.begin(), rollouts.end(),
                   [](const Rollout& a, const Rollout& b) { return a.time.from < b.time.from; });
  return rollouts;
}

}  // namespace ingle::changes
