// What there is to select: types, labels and series.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "grafana/question.h"

namespace ingle::grafana {

// The profiles that fit any of the selectors, or all if there are none.
struct Listing {
  std::vector<std::string> selectors;
  Times times;
  bool any_label_name = false;  // Or else only those that Prometheus takes without quotes are listed.
};

Result<std::set<TypeId>> list_types(const Context& context, Times times);

// The ids of spans and traces are left out, since the Drilldown app draws a chart for each label.
Result<std::set<std::string>> list_label_names(const Context& context, const Listing& listing);

// The distinct sets of values that these labels have. No names means those of the processes and the type.
Result<std::set<Labels>> list_series(const Context& context, const Listing& listing,
                                     const std::vector<std::string>& names);

// From the start of the first stored profile to the start of the last, if there is any.
Result<std::optional<TimeRange>> stored_starts(const Context& context);

}  // namespace ingle::grafana
