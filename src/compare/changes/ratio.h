// The cost of some stacks for each unit of a reference, hour by hour and in logarithms.
#pragma once

#include <vector>

#include "compare/changes/accounts.h"

namespace ingle::changes {

// This part of the service, and one sample, are added to both sides of a ratio, so that a cost of 0 has a logarithm.
inline constexpr double kFloorShare = 0.0003;

// Each list but `part` and `expected` has an entry for each point. Hours that are spikes, or idle, have none.
struct Ratio {
  Hourly part;
  Hourly expected;              // The reference, scaled to the sum of `part`.
  std::vector<size_t> indexes;  // Of the points' hours.
  std::vector<Nanos> times;
  std::vector<double> values;
  std::vector<double> noise;  // The variance.
  std::vector<double> loads;  // The logarithm of the work for each second. Empty if the reference is the seconds.
  double chance = 0;          // The usual variance from sampling alone.
  double dispersion = 0;      // How many times that the ratio's own scatter is.

  size_t size() const { return values.size(); }
};

// No ratio is taken to scatter less than `least_dispersion` times what sampling explains.
Ratio ratio_of(const StackSeries& series, const NodeSet& nodes, const Reference& reference, double least_dispersion);

// The same for any values against the seconds.
Ratio rate_of(const StackSeries& series, Hourly values, const Hourly& seconds, double least_dispersion);

}  // namespace ingle::changes
