// A generated week with one planted step, and how a search of it is marked.
#pragma once

#include <vector>

#include "compare/changes/found_change.h"
#include "compare/testing/fleet_service.h"

namespace ingle::testing {

struct TrialMarks {
  bool found = false;  // In its function and direction, within a day.
  bool dated = false;  // Within an hour of its time, or of its roll-out.
  bool tied = false;   // To its deploy, or to none if it came with none or no label tells of it.
  std::vector<FoundChange> false_changes;
};

// The seed gives the day of the week, the labels, and the step: 10% in a leaf or a caller that holds 5%, with a deploy
// or at a time of its own.
class FleetTrial {
 public:
  FleetTrial(uint64_t seed, int nodes, Nanos every, double samples = 1000);

  const FleetSchedule& schedule() const { return schedule_; }
  const FleetService& service() const { return service_; }
  const PlantedStep& step() const { return step_; }

  TrialMarks mark(const std::vector<FoundChange>& changes) const;

 private:
  FleetSchedule schedule_;
  FleetService service_;
  PlantedStep step_;
};

}  // namespace ingle::testing
