// What the processes of a generated fleet spend their CPU time on: a service of some 100 stacks.
//
// The mix of its endpoints follows the day and the week, and wanders. It has a collector, work that costs the same at
// any traffic, and a nightly job. Each node and each process has its own mix and speed, each function drifts, and
// samples fall by chance. Every deploy renames a function, renumbers closures or adds a wrapper, which costs nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/testing/fleet_schedule.h"
#include "profile/testing/stacks.h"

namespace ingle::testing {

// The stacks with this function get dearer.
struct PlantedStep {
  std::string function;
  double factor = 1.1;
  std::optional<int> deploy;  // With this roll-out, counted from 0, or else...
  Nanos time = 0;             // ...in all processes at once.
};

class FleetService {
 public:
  static constexpr std::string_view kLeaf = "main.priceItems";    // It holds 5% of the week.
  static constexpr std::string_view kCaller = "main.renderPage";  // With its three callees, it holds about as much.

  // A profile at the usual load has about `samples`. The schedule must outlive it.
  explicit FleetService(const FleetSchedule& schedule, double samples = 1000);

  void plant(const PlantedStep& step);

  // Counts of samples. The same turn always gives the same.
  Stacks profile(const FleetTurn& turn) const;

  // The same in nanoseconds at 100 Hz, which is far quicker. All turns share one tree.
  Profile cpu_profile(const FleetTurn& turn) const;

 private:
  // An endpoint, or one kind of work in the background.
  struct Source {
    enum Pace { kTraffic, kCollector, kSteady, kNightly };

    Pace pace = kTraffic;
    double swing = 0;  // These two are of its cycle over the day.
    double phase = 0;
    double weekend = 1;
    std::vector<double> wander;  // By hour.
  };
  struct Cost {
    size_t source = 0;
    double weight = 0;
    std::vector<std::string> stacks;  // By version.
    std::vector<double> drift;        // By hour.
    std::vector<NodeId> nodes;        // By version.
    std::vector<PlantedStep> steps;
  };

  void add_endpoint(const std::string& name, double share, std::mt19937_64& random);
  void add_cost(const std::string& stack, double weight);
  void respell(int version, std::mt19937_64& random);
  void grow_tree();
  void set_share(std::string_view function, double share);
  double activity(const Source& source, Nanos time, double load) const;
  std::vector<int64_t> counts(const FleetTurn& turn) const;  // By cost.
  double expected(const Cost& cost, const FleetTurn& turn, double activity) const;

  const FleetSchedule& schedule_;
  double samples_;
  std::vector<Source> sources_;
  std::vector<Cost> costs_;
  std::vector<std::vector<double>> quirks_;  // By process and cost.
  std::vector<double> oddity_;               // By cost.
  CallTree tree_;
};

}  // namespace ingle::testing
