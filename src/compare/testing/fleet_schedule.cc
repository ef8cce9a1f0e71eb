#include "compare/testing/fleet_schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ingle::testing {
namespace {

constexpr int kOddNode = 1;

Nanos draw_time(std::mt19937_64& random, Nanos low, Nanos high) {
  return round_down(static_cast<Nanos>(draw_between(random, static_cast<double>(low), static_cast<double>(high))),
                    kSecond);
}

}  // namespace

double draw_between(std::mt19937_64& random, double low, double high) {
  return low + (high - low) * std::ldexp(static_cast<double>(random() >> 11), -53);
}

double draw_normal(std::mt19937_64& random) {
  const double radius = std::sqrt(-2 * std::log(1 - draw_between(random, 0, 1)));
  return radius * std::cos(draw_between(random, 0, 2 * std::numbers::pi));
}

FleetSchedule::FleetSchedule(const FleetPlan& plan) : plan_(plan) {
  std::mt19937_64 random(plan.seed);
  zone_ = round_down(draw_time(random, -8 * kHour, 10 * kHour), kHour);
  weekend_turn_ = random() % 2 == 0 ? kSecond : draw_time(random, kHour, 8 * kHour);
  daily_swing_ = draw_between(random, 0.2, 0.6);
  weekend_traffic_ = draw_between(random, 0.5, 0.9);
  for (double surge = 0; std::ssize(surges_) <= plan.length / kHour;)
    surges_.push_back(std::exp(surge = 0.8 * surge + 0.03 * draw_normal(random)));

  const Nanos end = plan.start + plan.length;
  for (int deploy = 0; deploy < plan.deploys; ++deploy) {
    const Nanos slot = plan.length * 8 / 10 / plan.deploys;
    const Nanos start = plan.start + plan.length / 10 + deploy * slot + draw_time(random, 0, slot * 6 / 10);
    rollouts_.push_back({start, start + draw_time(random, kSecond, std::min(6 * kHour, slot / 4))});
  }

  const Nanos turn = draw_time(random, plan.start + plan.length / 5, end - plan.length / 5);
  const uint64_t oddity = random() % 4;
  if (plan.odd_node && plan.nodes > 2) {
    odd_time_ = {oddity == 1 || oddity == 2 ? turn : plan.start, oddity == 3 ? turn : end};
    odd_node_comes_and_goes_ = oddity >= 2;
  }
  most_nodes_ = plan.autoscaling ? plan.nodes * 3 / 2 : plan.nodes;
  for (int node = 0; node < most_nodes_; ++node) {
    const double weight = draw_between(random, 0.7, 1.3);
    for (const TimeRange up : times_up(node, random)) add_processes(node, up, weight, random);
  }
  add_turns(random);
}

double FleetSchedule::part_of_day(Nanos time) const { return to_seconds((time + zone_) % kDay) / to_seconds(kDay); }

double FleetSchedule::weekend(Nanos time) const {
  const Nanos since_sunday = (time + zone_ + kDay / 2) % (7 * kDay) - 3 * kDay - kDay / 2;  // Day 0 was a Thursday.
  return std::clamp(0.5 + to_seconds(kDay - std::abs(since_sunday)) / to_seconds(weekend_turn_), 0.0, 1.0);
}

double FleetSchedule::traffic(Nanos time) const {
  const double angle = 2 * std::numbers::pi * part_of_day(time);
  const double daily = 1 - daily_swing_ * (std::cos(angle - 0.7) + 0.25 * std::cos(2 * angle - 1));
  const auto hour = static_cast<size_t>(std::clamp<Nanos>((time - plan_.start) / kHour, 0, std::ssize(surges_) - 1));
  return daily * surges_[hour] * (1 + (weekend_traffic_ - 1) * weekend(time));
}

// Half of the nodes are always there. Each of the others comes when the traffic needs it, and stays a little longer.
std::vector<TimeRange> FleetSchedule::times_up(int node, std::mt19937_64& random) const {
  const Nanos end = plan_.start + plan_.length;
  if (node == kOddNode && odd_node_comes_and_goes_) return {odd_time_};
  if (!plan_.autoscaling || node <= plan_.nodes / 2) return {{plan_.start, end}};
  std::vector<TimeRange> times;
  for (Nanos time = plan_.start; time < end; time += kHour) {
    if (traffic(time) * plan_.nodes <= node) continue;
    if (times.empty() || times.back().to < time - kHour) times.push_back({time + draw_time(random, 0, kHour / 2), 0});
    times.back().to = std::min(end, time + kHour + draw_time(random, 0, kHour));
  }
  std::erase_if(times, [](TimeRange time) { return time.length() <= 0; });
  return times;
}

void FleetSchedule::add_processes(int node, TimeRange up, double weight, std::mt19937_64& random) {
  Nanos from = up.from;
  for (int version = 0; version <= plan_.deploys; ++version) {
    Nanos to = up.to;
    if (version < plan_.deploys)
      to = std::min(to, rollouts_[version].from + rollouts_[version].length() / most_nodes_ * node);
    if (to <= from) continue;
    Labels labels = {{std::string(kServiceLabel), "shop"}, {"node", "n" + std::to_string(node)}};
    if (plan_.version_label) labels["version"] = "v" + std::to_string(version + 1);
    if (plan_.new_pods) labels["pod"] = "shop-" + std::to_string(random() % 100'000'000);
    processes_.push_back({std::move(labels), node, version, {from, to}, weight});
    from = to;
  }
}

void FleetSchedule::add_turns(std::mt19937_64& random) {
  const Nanos end = plan_.start + plan_.length;
  std::vector<std::pair<int, TimeRange>> gaps;  // By node, or -1 for all.
  for (int gap = 0; plan_.gaps && gap < 3; ++gap) {
    const Nanos from = draw_time(random, plan_.start, end);
    const int node = gap == 0 ? -1 : static_cast<int>(random() % plan_.nodes);
    gaps.push_back({node, {from, from + draw_time(random, plan_.length / 168, plan_.length / (gap == 0 ? 20 : 8))}});
  }
  for (size_t index = 0; index < processes_.size(); ++index) {
    const FleetProcess& process = processes_[index];
    const Nanos first = process.life.from + draw_time(random, 0, std::min(plan_.every, 5 * kMinute));
    for (Nanos time = round_down(first, kSecond); time < process.life.to; time += plan_.every) {
      const auto hides = [&](const auto& gap) {
        return (gap.first < 0 || gap.first == process.node) && gap.second.holds(time);
      };
      if (std::any_of(gaps.begin(), gaps.end(), hides)) continue;
      double weights = 0;
      for (const FleetProcess& other : processes_) weights += other.life.holds(time) ? other.weight : 0;
      turns_.push_back({index, time, traffic(time) * plan_.nodes * process.weight / weights,
                        process.node == kOddNode && odd_time_.holds(time)});
    }
  }
  std::stable_sort(turns_.begin(), turns_.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
}

}  // namespace ingle::testing
