// What stands behind a view: which sample type, how much of it, and from how many profiles.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

struct TypeTotal {
  SampleType type;
  Number total;
};

// What is known of stored profiles, and not of files.
struct Coverage {
  TimeRange range;  // As it was asked for.
  uint64_t processes = 0;
  double covered_seconds = 0;   // The time that was profiled, summed over the processes.
  std::optional<double> rate;   // Counters only: units a second for all the processes, over covered time.
  std::vector<TimeRange> gaps;  // The parts of the range for which no process has data, in order.
  bool snapshots = false;       // Gauges only: it is the sum of one profile of each process, and no average.
};

struct Summary {
  SampleType type;
  Number total;
  uint64_t profiles = 0;
  std::optional<Coverage> coverage;
  std::vector<std::string> warnings;
  std::optional<double> work;              // If set, every value is divided by this many operations.
  std::optional<Number> unfiltered_total;  // Set if a filter changed the total.
};

Summary summarize(const Profile& profile, const Column& column);

// The summary of a part of what `whole` stands for. Its rate is the same share of the whole's.
Summary narrowed(Summary whole, Number total);

std::vector<TypeTotal> type_totals(const Profile& profile);

// The column of that name. With no name: the profile's default type or else its last, passing over empty ones.
Result<const Column*> choose_column(const Profile& profile, std::string_view name);

}  // namespace ingle
