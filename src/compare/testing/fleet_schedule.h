// A generated fleet: which processes ran when, on which version, and how busy they were. What they spend their time or
// memory on is left to others. The same plan always gives the same fleet.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "profile/series.h"

namespace ingle::testing {

struct FleetPlan {
  uint64_t seed = 1;
  Nanos start = 19'676 * kDay;
  Nanos length = 7 * kDay;
  int nodes = 12;              // At the usual traffic.
  Nanos every = 30 * kMinute;  // From one profile of a process to its next.
  int deploys = 3;             // Each rolls out over up to six hours.
  bool version_label = true;
  bool new_pods = true;  // A process that restarts gets a new `pod` label. Otherwise it has only `node`.
  bool autoscaling = true;
  bool odd_node = true;  // One node is odd all along or from some time on, or is odd and joins or leaves.
  bool gaps = true;      // Two of one node, and one of all.
};

struct FleetProcess {
  Labels labels;  // Of the service "shop".
  int node = 0;
  int version = 0;  // The number of deploys before it. Its label is "v1" for 0.
  TimeRange life;
  double weight = 1;  // Its part of the traffic, against the others'.
};

// One profile that was taken.
struct FleetTurn {
  size_t process = 0;  // An index into FleetSchedule::processes().
  Nanos time = 0;
  double load = 1;  // The process's traffic. It is about 1 on a weekday's average.
  bool is_odd = false;
};

// Uniform, from `low` to `high`. Unlike the standard's distributions, these two are the same everywhere.
double draw_between(std::mt19937_64& random, double low, double high);
double draw_normal(std::mt19937_64& random);

class FleetSchedule {
 public:
  explicit FleetSchedule(const FleetPlan& plan);

  const FleetPlan& plan() const { return plan_; }
  const std::vector<FleetProcess>& processes() const { return processes_; }
  const std::vector<TimeRange>& rollouts() const { return rollouts_; }
  const std::vector<FleetTurn>& turns() const { return turns_; }  // By time.

  // Of the whole fleet. It is about 1 on a weekday's average.
  double traffic(Nanos time) const;
  // From 0 to 1, in the fleet's own time zone.
  double part_of_day(Nanos time) const;
  double weekend(Nanos time) const;  // 1 on a weekend and 0 on weekdays. It may take hours to turn.

 private:
  std::vector<TimeRange> times_up(int node, std::mt19937_64& random) const;
  void add_processes(int node, TimeRange up, double weight, std::mt19937_64& random);
  void add_turns(std::mt19937_64& random);

  FleetPlan plan_;
  Nanos zone_ = 0;
  Nanos weekend_turn_ = 0;
  double daily_swing_ = 0;
  double weekend_traffic_ = 1;
  std::vector<double> surges_;  // By hour.
  int most_nodes_ = 0;
  TimeRange odd_time_;
  bool odd_node_comes_and_goes_ = false;
  std::vector<TimeRange> rollouts_;
  std::vector<FleetProcess> processes_;
  std::vector<FleetTurn> turns_;
};

}  // namespace ingle::testing
