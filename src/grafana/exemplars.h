// Single profiles and spans: the examples behind a point, and heat maps of them all.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "grafana/steps.h"

namespace ingle::grafana {

enum class Individual { kProfile, kSpan };

// One profile, or one span in one profile.
struct Exemplar {
  ProfileId profile;
  std::string span_id;
  std::string trace_id;
  int64_t value = 0;
  Labels labels;  // Those of its process that its series lacks.
};

// The one with the highest value, by group and step.
Result<std::map<std::pair<uint32_t, int64_t>, Exemplar>> heaviest_exemplars(Measurer& measurer, const Steps& steps,
                                                                            Individual individual);

struct Heatmap {
  static constexpr size_t kBuckets = 20;

  struct Slot {
    Nanos end = 0;
    std::vector<int32_t> counts;      // By bucket.
    std::vector<Exemplar> exemplars;  // The heaviest of each bucket.
  };
  struct Series {
    Labels labels;
    std::vector<Slot> slots;
  };

  std::vector<double> lower_bounds;  // By bucket. They divide the values evenly.
  std::vector<Series> series;
};

// Counts profiles or spans by their start and their value.
Result<Heatmap> select_heatmap(const Context& context, const ChartQuestion& asked, Individual individual,
                               bool with_exemplars);

}  // namespace ingle::grafana
