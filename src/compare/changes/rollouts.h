// When one build took the place of another.
#pragma once

#include <span>
#include <vector>

#include "compare/changes/source.h"

namespace ingle::changes {

struct Rollout {
  uint32_t from = 0;  // These two are builds.
  uint32_t to = 0;
  TimeRange time;
  Nanos took_off = 0;  // Its start, unless it stayed on a few processes for long.
  double reach = 1;    // The part of the fleet that it came to.
  // For each of the hours: 0 before it, and 1 once it has gone as far as it goes.
  std::vector<double> progress;
};

// By time. A return to an earlier build is one too, and a build that stays on a few processes is none.
std::vector<Rollout> find_rollouts(const ServiceFacts& facts, std::span<const Nanos> hours);

}  // namespace ingle::changes
