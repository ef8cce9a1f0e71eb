// A selection over time, as Grafana draws it.
#pragma once

#include <optional>
#include <vector>

#include "grafana/exemplars.h"

namespace ingle::grafana {

struct SeriesQuestion {
  ChartQuestion chart;
  bool average = false;  // Of one profile, in place of the sum over the processes.
  std::optional<Individual> exemplars;
};

struct TimeSeries {
  // A counter's value is the total of the step, which Grafana divides by its length. Those of all the points add up to
  // the total of the flame graph. A gauge's is its level, as in Ingle's own timeline.
  struct Point {
    Nanos end = 0;  // Of the step.
    double value = 0;
    std::vector<Exemplar> exemplars;
  };

  Labels labels;
  std::vector<Point> points;  // A step with no profiles has none.
};

// In the order of their labels.
Result<std::vector<TimeSeries>> select_series(const Context& context, const SeriesQuestion& asked);

}  // namespace ingle::grafana
