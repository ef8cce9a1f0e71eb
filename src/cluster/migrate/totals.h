// The sums of all that is stored, taken from the head and the packs' indexes as a query takes them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "cluster/contents.h"

namespace ingle::cluster {

struct TotalKey {
  ServiceKey service;
  std::string pin;   // Empty outside pins.
  std::string kind;  // The name of the profile.
  SampleType type;

  auto operator<=>(const TotalKey&) const = default;
};

struct StoredTotal {
  uint64_t profiles = 0;
  Sum amount;            // Those of a gauge are weighted by their intervals.
  Sum intervals;         // In nanoseconds.
  double magnitude = 0;  // Of the fractions, whose sum depends on the order in its last bits.
};

using StoredTotals = std::map<TotalKey, StoredTotal>;

Result<StoredTotals> totals_of(Contents& contents, const std::set<std::string>& packs_left_out,
                               const std::function<void(uint64_t done, uint64_t total)>& progress);

// Names the first difference. Integers must be exactly equal.
Status compare_totals(const StoredTotals& of_folder, const StoredTotals& of_cluster);

}  // namespace ingle::cluster
