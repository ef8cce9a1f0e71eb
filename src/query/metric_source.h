// Where the values of one metric are in a selection.
#pragma once

#include <vector>

#include "query/metrics.h"
#include "store/metric_columns.h"

namespace ingle {

struct MetricSource {
  struct Column {
    size_t index = 0;
    MetricColumn meaning;
  };

  const Matches& scrapes;
  MetricInfo metric;
  std::vector<std::vector<Column>> columns;  // By shape. Empty for one that lacks the metric, or means another by it.

  MetricSource(const Matches& matched, MetricInfo wanted);
};

// The metric that a column is a part of.
MetricInfo metric_of(const MetricColumn& column);

// The count of requests, as a rate.
MetricInfo requests_metric();

}  // namespace ingle
