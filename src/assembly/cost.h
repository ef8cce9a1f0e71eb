// What a function or a part of one costs in one counter.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "lnt/model.h"

namespace ingle::assembly {

struct Cost {
  double share = 0;             // From 0 to 1: a function's is of the profile, and a part's of its function.
  std::optional<double> count;  // Unknown where the profile has percentages of a counter with no total.
};

enum class Values { kCount, kShare };

std::string_view name_of(Values values);

// The target less the base. Profiles hold floats, so what their rounding explains is no change.
double change_between(double base, double target);

// Where the counter has no total, the share is of the sum of the functions.
Cost cost_of(const lnt::Index& index, const lnt::Function& function, std::string_view counter);

// The same for every function, in linear time.
std::vector<Cost> costs_of(const lnt::Index& index, std::string_view counter);

// "nanoseconds" for perf's clocks, and otherwise "count".
std::string_view unit_of(std::string_view counter);

// `wanted` if a profile has it, for which "cycles" will do for "cycles:u". By default the counter that comes nearest to
// time, among those that all the profiles have if there are any. It is empty if there are no counters at all.
Result<std::string> choose_counter(const std::vector<const lnt::Index*>& profiles,
                                   const std::optional<std::string>& wanted);

}  // namespace ingle::assembly
