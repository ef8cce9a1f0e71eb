// The heaps and goroutines of a generated fleet, as Go would sample them, with or without a leak.
#pragma once

#include <map>
#include <optional>

#include "compare/testing/fleet_schedule.h"
#include "profile/testing/stacks.h"

namespace ingle::testing {

inline constexpr std::string_view kLeakingFunction = "main.rememberSession";

struct PlantedLeak {
  enum Form {
    kSteady,      // Small objects, at a constant rate.
    kPerRequest,  // At a rate that follows the traffic.
    kSpread,      // Through twenty callers.
    kDoubling,    // One slice that doubles.
    kGoroutines,
    kFormCount,
  };

  Form form = kSteady;
  double share_per_hour = 0.01;
  Nanos from = 0;  // It grows from then on, in each process from zero.
  int from_version = 0;
  int until_version = INT32_MAX;
};

// A heap of 100 MiB to 2 GiB in about 80 stacks: tables that are built at the start, memory that follows the traffic or
// drifts, long-lived objects that turn over, garbage whose sawtooth has a period of 10 s to 3 h, and three caches that
// fill anew in each process, at once, linearly or exponentially. A few hundred goroutines follow the traffic too.
class FleetHeap {
 public:
  // Each process also restarts under its labels about every `restart_every`, unless that is 0.
  FleetHeap(const FleetSchedule& schedule, std::optional<PlantedLeak> leak, Nanos restart_every);

  struct Snapshot {
    Stacks heap;
    Stacks goroutines;
  };

  // The turns of a process must come in order.
  Snapshot take(const FleetTurn& turn);

  // That a planted leak has in the mean process, in bytes or goroutines.
  double growth_per_hour() const;

 private:
  enum Nature { kTable, kTraffic, kDrift, kTurnover, kGarbage, kLinearCache, kExponentialCache };

  struct Holder {
    std::string stack;
    Nature nature = kTable;
    double size = 0;
    double hours = 0;  // Its period, or the time that it takes to fill or to forget.
  };

  struct Run {
    Nanos born = 0;
    Nanos dies = kMaxTime;
    Nanos last = 0;
    double phase = 0;
    std::vector<double> states;            // By holder: its samples, or where it has drifted.
    double leaked = 0;                     // What is expected.
    std::map<int, double> leaked_samples;  // By caller.
  };

  void add_holders(Nature nature, int count, double share, double shortest, double longest);
  Run& run_of(const FleetTurn& turn);
  double held_by(size_t index, Run& run, const FleetTurn& turn);
  void add_leak(Run& run, const FleetTurn& turn, Snapshot& snapshot);
  double draw_count(double mean);

  const FleetSchedule& schedule_;
  std::optional<PlantedLeak> leak_;
  Nanos restart_every_;
  std::mt19937_64 random_;
  double size_;
  std::vector<Holder> holders_;
  std::map<size_t, Run> runs_;  // By process.
};

}  // namespace ingle::testing
