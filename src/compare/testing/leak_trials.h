// The generated fleets on which the search for leaks is measured. A seed decides all else about each.
#pragma once

#include "compare/leaks/leak.h"
#include "compare/testing/fleet_heap.h"

namespace ingle::testing {

struct LeakTrial {
  FleetPlan plan;
  Nanos restart_every = 0;
  std::optional<PlantedLeak> leak;
};

// 1 to 12 nodes, with a profile every 5 to 60 minutes. Pods get new labels or keep theirs, with or without a version,
// and in a third of the fleets they restart every 4 to 36 hours.
LeakTrial healthy_fleet(uint64_t seed, Nanos length);

// The same, with a profile every 2 to 20 minutes, and a leak of 1% an hour in its last six hours. That is all of the
// fleet's time, or a day goes before it.
LeakTrial leaking_fleet(uint64_t seed, PlantedLeak::Form form);

bool is_planted(const Leak& leak);

}  // namespace ingle::testing
